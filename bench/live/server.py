"""A backfill, and then a running server, beside FTS5 and beside ONNX Runtime with LanceDB."""

import itertools
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import apsw
import numpy as np
from driver import Config, Home, Session
from speed.measure import WARM_UP, Figures, milliseconds, peak_megabytes, percentile, say
from speed.peers import Lance
from speed.workload import Vectors, unit

from . import embedding
from .history import History

MEASURED_PROMPTS = 300
PAUSE_SECONDS = 0.02
# A person's prompts are further apart than this. Closer ones would leave the background no time to work.
BACKFILL_PAUSE_SECONDS = 0.2
IDLE_SECONDS = 20
# A stored vector starts with its space and its scale.
VECTOR_HEADER = 12


def fts5_seconds(folder: Path, texts: list[str]) -> float:
    database = apsw.Connection(str(folder / "fts5.db"))
    database.execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL").fetchall()
    database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = porter)")

    def insert() -> None:
        with database:
            database.executemany("INSERT INTO texts(text) VALUES (?)", zip(texts, strict=True))

    return milliseconds(insert) / 1000


def stored(home: Home, columns: str) -> Iterator[Any]:
    """Columns of the store's vector records, in the order of their passages."""
    database = apsw.Connection(str(home.folder / "home" / "memory.db"), apsw.SQLITE_OPEN_READONLY)
    database.set_busy_timeout(10_000)
    yield from database.execute(f"SELECT {columns} FROM records WHERE key > 'vector/' AND key < 'vector0' ORDER BY key")


def cpu_seconds(process: int) -> float:
    """Of all its threads. It is 0 where the system does not say."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e9


def prompt_times(session: Session, prompts: Iterator[str], pause: float, goes_on: Callable[[int], bool]) -> list[float]:
    times: list[float] = []
    while not times or goes_on(len(times)):
        time.sleep(pause)
        times.append(milliseconds(lambda: session.call("hook.prompt-build", prompt=next(prompts))))
    return times


def backfill(home: Home, config: Config, history: History) -> Figures:
    """`mymem import` returns once the words are indexed. Prompts then go to a server until the vectors are there."""
    command = [*home.command(config), "--json", "import", str(history.export)]
    started = time.perf_counter()
    imported = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["imported"]
    figures = {"import": time.perf_counter() - started, "passages": imported}
    prompts = itertools.cycle(history.prompts)

    def is_embedding(count: int) -> bool:
        return count % 10 > 0 or next(stored(home, "count(*)"))[0] < imported

    with home.session(config) as session:
        prompt_times(session, prompts, 0, lambda count: count < WARM_UP)
        figures["busy_p95"] = percentile(prompt_times(session, prompts, BACKFILL_PAUSE_SECONDS, is_embedding), 95)
        figures["vectors"] = time.perf_counter() - started
        figures["busy_memory"] = peak_megabytes(session.process.pid)
        session.call("maintain")
    return figures


def serve(home: Home, config: Config, history: History) -> Figures:
    prompts = iter(history.prompts)
    with home.session(config) as session:
        warming = [session.call("hook.prompt-build", prompt=next(prompts)) for _ in range(WARM_UP)]
        if not any(injection["memories"] for injection in warming):
            raise SystemExit("no prompt got memories, so the figures would mislead")
        session.call("maintain")
        times = prompt_times(session, prompts, PAUSE_SECONDS, lambda count: count < MEASURED_PROMPTS)
        session.call("maintain")
        time.sleep(1)
        before = cpu_seconds(session.process.pid)
        time.sleep(IDLE_SECONDS)
        idle = (cpu_seconds(session.process.pid) - before) / IDLE_SECONDS
        memory = peak_megabytes(session.process.pid)
    return {"p50": percentile(times, 50), "p95": percentile(times, 95), "memory": memory, "idle": idle}


def serve_peer(home: Home, history: History, queries: Vectors) -> Figures:
    """LanceDB holds MyMem's own vectors. So ONNX Runtime's vector is timed, and the default model's is searched for."""
    rows = [np.frombuffer(value, np.int8, queries.shape[1], VECTOR_HEADER) for (value,) in stored(home, "value")]
    vectors = unit(np.array(rows, np.float32))
    lance = Lance(home.folder / "lance", is_indexed=True)
    lance.fill([(range(len(rows)), history.texts[: len(rows)], vectors)], vectors.shape[1])
    lance.index_vectors()
    model = embedding.Onnx(embedding.INT8, 1)

    def answer(number: int) -> float:
        time.sleep(PAUSE_SECONDS)
        prompt = history.prompts[number]
        return milliseconds(lambda: (model.run([model.tokens(prompt)]), lance.hybrid(prompt, queries[number])))

    times = [answer(number) for number in range(WARM_UP + MEASURED_PROMPTS)][WARM_UP:]
    return {"peer_p50": percentile(times, 50), "peer_p95": percentile(times, 95)}


def measure(home: Home, config: Config, history: History, example: Path) -> Figures:
    say("the backfill")
    figures = {"fts5": fts5_seconds(home.folder, history.texts)} | backfill(home, config, history)
    say("the server")
    figures |= serve(home, config, history)
    say("ONNX Runtime with LanceDB")
    return figures | serve_peer(home, history, embedding.own(example, history.prompts)[1])
