"""The other engines. `python -m speed.peers ENGINE build|serve|write WORKLOAD` prints the figures as JSON."""

import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .measure import WARM_UP, Figures, disk_megabytes, milliseconds, peak_megabytes, percentile, sample, say
from .workload import CHUNK, TOP, Vectors, Workload

# The stop words of Lucene, and those of the questions. LanceDB drops its own.
STOP_WORDS = """a about an and are as at be but by did for i if in into is it no not of on or such that the their then
there these they this to was what when why will with"""
CANDIDATES = 20


class Peer(Protocol):
    def build(self, workload: Workload) -> None: ...
    def hybrid(self, text: str, vector: Vectors) -> object: ...
    def nearest(self, vector: Vectors) -> list[int]: ...
    def write(self, row: int, text: str, vector: Vectors) -> None: ...


def chunks(workload: Workload) -> Iterator[tuple[range, list[str], Vectors]]:
    texts = workload.texts()
    for start in range(0, workload.size, CHUNK):
        rows = range(start, min(start + CHUNK, workload.size))
        yield rows, list(itertools.islice(texts, CHUNK)), np.array(workload.vectors[rows.start : rows.stop])


class Lance:
    """With its default settings. The indexed variant adds the default ANN index to the plain one's table."""

    def __init__(self, folder: Path, is_indexed: bool) -> None:
        # LanceDB warns of a deprecation at each hybrid search. It reads this as it is imported.
        os.environ["LANCEDB_LOG"] = "error"
        import lancedb

        self.database = lancedb.connect(folder)
        self.is_indexed = is_indexed
        self.table: Any = self.database.open_table("memories") if (folder / "memories.lance").exists() else None

    def build(self, workload: Workload) -> None:
        if self.is_indexed:
            self.index_vectors()
        else:
            self.fill(chunks(workload), workload.vectors.shape[1])

    def fill(self, parts: Iterable[tuple[range, list[str], Vectors]], dimensions: int) -> None:
        from lancedb.index import FTS

        schema = self.batch(range(1), [""], np.zeros((1, dimensions), np.float32)).schema
        self.table = self.database.create_table("memories", (self.batch(*part) for part in parts), schema=schema)
        self.table.create_index("text", config=FTS())

    def index_vectors(self) -> None:
        from lancedb.index import IvfPq

        self.table.create_index("vector", config=IvfPq(distance_type="cosine"))

    @staticmethod
    def batch(rows: range, texts: list[str], vectors: Vectors) -> Any:
        import pyarrow

        column = pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        return pyarrow.record_batch({"row": list(rows), "text": texts, "vector": column})

    def run(self, query: Any, columns: list[str]) -> Any:
        query = query.distance_type("cosine").select(columns).limit(TOP)
        return (query if self.is_indexed else query.bypass_vector_index()).to_arrow()

    def hybrid(self, text: str, vector: Vectors) -> object:
        return self.run(self.table.search(query_type="hybrid").vector(vector).text(text), ["row", "text"])

    def nearest(self, vector: Vectors) -> list[int]:
        return list(self.run(self.table.search(vector), ["row", "_distance"])["row"].to_pylist())

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.table.add(self.batch(range(row, row + 1), [text], vector[None]))


class Sqlite:
    """FTS5 and sqlite-vec, fused by reciprocal rank. APSW is the binding, as Python's own may refuse extensions."""

    def __init__(self, folder: Path) -> None:
        import apsw
        import sqlite_vec

        folder.mkdir(exist_ok=True)
        self.database = apsw.Connection(str(folder / "memories.db"))
        self.database.enable_load_extension(True)
        self.database.load_extension(sqlite_vec.loadable_path())
        self.database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").fetchall()

    def build(self, workload: Workload) -> None:
        # Between unit vectors, the default distance orders as the cosine does, and is quicker.
        self.database.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = porter);"
            f"CREATE VIRTUAL TABLE vectors USING vec0(vector float[{workload.vectors.shape[1]}])"
        )
        for rows, texts, vectors in chunks(workload):
            self.insert(rows, texts, vectors)
        self.database.execute("INSERT INTO texts(texts) VALUES ('optimize')")

    def insert(self, rows: range, texts: list[str], vectors: Vectors) -> None:
        with self.database:
            self.database.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", zip(rows, texts, strict=True))
            blobs = zip(rows, (vector.tobytes() for vector in vectors), strict=True)
            self.database.executemany("INSERT INTO vectors(rowid, vector) VALUES (?, ?)", blobs)

    def by_words(self, text: str) -> list[Any]:
        matching = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return [row for (row,) in self.database.execute(matching, (match_expression(text), CANDIDATES))]

    def texts(self, rows: list[Any]) -> object:
        return self.database.executemany("SELECT text FROM texts WHERE rowid = ?", zip(rows, strict=True)).fetchall()

    def hybrid(self, text: str, vector: Vectors) -> object:
        scores: dict[Any, float] = defaultdict(float)
        for ranking in (self.by_words(text), self.nearest(vector)):
            for rank, row in enumerate(ranking):
                scores[row] += 1 / (60 + rank)
        return self.texts(sorted(scores, key=scores.__getitem__, reverse=True)[:TOP])

    def nearest(self, vector: Vectors) -> list[int]:
        query = "SELECT rowid FROM vectors WHERE vector MATCH ? AND k = ? ORDER BY distance"
        return [int(str(row)) for (row,) in self.database.execute(query, (vector.tobytes(), CANDIDATES))]

    def write(self, row: int, text: str, vector: Vectors) -> None:
        self.insert(range(row, row + 1), [text], vector[None])


def match_expression(text: str) -> str:
    words = [word for word in re.findall(r"\w+", text.lower()) if word not in STOP_WORDS.split()]
    return " OR ".join(f'"{word}"' for word in words) or '""'


# Each engine's name, the folder that it keeps its data in, and how it opens.
PEERS: dict[str, tuple[str, Callable[[Path], Peer]]] = {
    "LanceDB": ("lance", lambda folder: Lance(folder, is_indexed=False)),
    "LanceDB, ANN index": ("lance", lambda folder: Lance(folder, is_indexed=True)),
    "FTS5 + sqlite-vec": ("sqlite", Sqlite),
}


def serve(peer: Peer, workload: Workload) -> Figures:
    queries = workload.queries

    def search(number: int) -> object:
        return peer.hybrid(queries[number], workload.query_vector(number))

    search(0)
    answered_at = time.time()
    for number in range(1, WARM_UP):
        if time.time() < answered_at + 2:
            search(number)
    times = sample(search, range(WARM_UP, len(queries)))
    found: list[list[int]] = []
    sample(lambda number: found.append(peer.nearest(workload.query_vector(number))), range(len(queries)))
    figures = {"p50": percentile(times, 50), "p95": percentile(times, 95), "agreement": workload.agreement(found)}
    return {**figures, "answered_at": answered_at, "memory": peak_megabytes()}


def write(peer: Peer, workload: Workload) -> Figures:
    texts = workload.writes
    times = sample(lambda n: peer.write(workload.size + n, texts[n], workload.write_vector(n)), range(len(texts)))
    return {"write": percentile(times, 50)}


def measure_peers(work: Workload) -> dict[str, Figures]:
    def phase(name: str, step: str) -> Figures:
        command = [sys.executable, "-m", "speed.peers", name, step, str(work.folder)]
        figures: Figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        return figures

    results, built = dict[str, Figures](), dict[str, float]()
    for name, (folder, _) in PEERS.items():
        say(name)
        figures = phase(name, "build")
        # An index is built on what the engine before it imported.
        figures["import"] = built[folder] = built.get(folder, 0) + figures["import"]
        started = time.time()
        figures |= phase(name, "serve")
        figures["start"] = 1000 * (figures.pop("answered_at") - started)
        results[name] = figures
    return {name: figures | phase(name, "write") for name, figures in results.items()}


def main() -> None:
    name, phase, workload = sys.argv[1], sys.argv[2], Workload(Path(sys.argv[3]))
    folder = workload.folder / PEERS[name][0]
    peer = PEERS[name][1](folder)
    if phase == "build":
        figures = {"import": milliseconds(lambda: peer.build(workload)) / 1000, "disk": disk_megabytes(folder)}
    else:
        figures = {"serve": serve, "write": write}[phase](peer, workload)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
