"""The texts, vectors and queries that every engine gets, kept in a folder so that each can run in its own process."""

import argparse
import itertools
import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
QUERIES = 300
WRITES = 60
TOP = 10
CHUNK = 10_000
VOCABULARY = 50_000
# The commonest words are the function words, which no query is made of.
FUNCTION_WORDS = 100
TOPIC_WORDS = 40
SESSION = 20
YEARS = 3
FRAMES = ["What about {}?", "What did I say about {}?", "{}", "When was {}?", "Why {}?", "What was {} last month?"]


@dataclass(frozen=True)
class Workload:
    """Row n of the vectors belongs to text n. The memories come first, then the queries, then the texts to write."""

    folder: Path

    @cached_property
    def vectors(self) -> Vectors:
        vectors: Vectors = np.load(self.folder / "vectors.npy", mmap_mode="r")
        return vectors

    @cached_property
    def about(self) -> dict[str, Any]:
        about: dict[str, Any] = json.loads((self.folder / "about.json").read_text("utf-8"))
        return about

    @property
    def size(self) -> int:
        return int(self.about["size"])

    @property
    def queries(self) -> list[str]:
        return list(self.about["queries"])

    @property
    def writes(self) -> list[str]:
        return list(self.about["writes"])

    @property
    def lines(self) -> Path:
        return self.folder / "memories.jsonl"

    def texts(self) -> Iterator[str]:
        with self.lines.open(encoding="utf-8") as lines:
            yield from (json.loads(line)["text"] for line in lines)

    def query_vector(self, number: int) -> Vectors:
        return np.array(self.vectors[self.size + number])

    def write_vector(self, number: int) -> Vectors:
        return self.query_vector(len(self.queries) + number)

    def first_tenth(self) -> "Workload":
        """For importing and writing only: its vectors stay with this one."""
        tenth = Workload(self.folder / "tenth")
        tenth.folder.mkdir()
        with self.lines.open(encoding="utf-8") as lines:
            tenth.lines.write_text("".join(itertools.islice(lines, self.size // 10)), "utf-8")
        (tenth.folder / "about.json").write_text(json.dumps({**self.about, "size": self.size // 10}), "utf-8")
        return tenth

    def agreement(self, found: list[list[int]]) -> float:
        """The mean share of each query's exact ten nearest that are among the ten found."""
        pairs = zip(found, self.about["nearest"], strict=False)
        return float(np.mean([len(set(rows[:TOP]) & set(exact)) / TOP for rows, exact in pairs]))


def read_size(text: str) -> int:
    factor = {"k": 1000, "m": 1_000_000}.get(text[-1:].lower(), 1)
    digits = text if factor == 1 else text[:-1]
    if not digits.isdigit() or int(digits) * factor < 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size of 1000 or more, such as 10k or 1M")
    return int(digits) * factor


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def finish(folder: Path, memories: list[dict[str, Any]], queries: list[str], writes: list[str]) -> Workload:
    """Writes all but the vectors, which must be there already."""
    workload, size = Workload(folder), len(memories)
    with workload.lines.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps({**memory, "id": str(row)}) + "\n" for row, memory in enumerate(memories))
    asked = np.array(workload.vectors[size : size + len(queries)])
    starts = range(0, size, CHUNK)
    cosines = np.hstack([asked @ workload.vectors[start : min(start + CHUNK, size)].T for start in starts])
    nearest = [np.argpartition(-row, TOP)[:TOP].tolist() for row in cosines]
    about = {"size": size, "queries": queries, "writes": writes, "nearest": nearest}
    (folder / "about.json").write_text(json.dumps(about), "utf-8")
    return workload


class Writer:
    """Draws words by their frequency in English. A quarter of a text's words come from its topic's own few."""

    def __init__(self, random: np.random.Generator, topics: int) -> None:
        import wordfreq

        frequencies = wordfreq.get_frequency_dict("en")
        self.words = [word for word in frequencies if word.isascii() and word.isalpha()][:VOCABULARY]
        weights = np.array([frequencies[word] for word in self.words])
        self.cumulative = np.cumsum(weights) / weights.sum()
        self.random = random
        self.topic_words = self.draw((topics, TOPIC_WORDS), self.cumulative[2 * FUNCTION_WORDS])

    def draw(self, shape: tuple[int, int], rarer_than: float = 0.0) -> NDArray[np.intp]:
        return np.searchsorted(self.cumulative, self.random.uniform(rarer_than, 1, shape)).clip(0, len(self.words) - 1)

    def texts(self, topics: NDArray[np.int64]) -> list[str]:
        shape = (len(topics), 60)
        topical = self.topic_words[topics[:, None], self.random.integers(TOPIC_WORDS, size=shape)]
        drawn = np.where(self.random.random(shape) < 0.25, topical, self.draw(shape)).tolist()
        lengths = self.random.lognormal(3, 0.4, len(topics)).clip(8, 60).astype(int)
        rows = zip(drawn, lengths, strict=True)
        return [" ".join(self.words[word] for word in row[:length]).capitalize() + "." for row, length in rows]

    def query(self, text: str, number: int) -> str:
        common = set(self.words[:FUNCTION_WORDS])
        words = sorted(set(text.lower().rstrip(".").split()) - common) or ["anything"]
        chosen = self.random.choice(words, min(len(words), int(self.random.integers(3, 6))), replace=False)
        return FRAMES[number % len(FRAMES)].format(" ".join(chosen))


def generate(folder: Path, size: int, dimensions: int) -> Workload:
    """As with real embedders, all vectors share a direction, and some dimensions vary more than others."""
    random = np.random.default_rng(size)
    spectrum = random.permutation((np.arange(dimensions, dtype=np.float32) + 20) ** -0.5)

    def directions(count: int) -> Vectors:
        return unit(random.standard_normal((count, dimensions), np.float32) * spectrum)

    topics, threads = int(size**0.5), size // 20
    topic_of_thread = random.integers(topics, size=threads)
    centres = 0.6 * directions(1) + 0.45 * directions(topics)[topic_of_thread] + 0.35 * directions(threads)
    thread_of = random.integers(threads, size=size + WRITES)
    writer, texts = Writer(random, topics), list[str]()
    shape = (size + QUERIES + WRITES, dimensions)
    vectors = np.lib.format.open_memmap(folder / "vectors.npy", "w+", np.float32, shape)
    for start, end in [*((start, min(start + CHUNK, size)) for start in range(0, size, CHUNK)), (size, size + WRITES)]:
        offset = QUERIES if start == size else 0
        vectors[start + offset : end + offset] = unit(centres[thread_of[start:end]] + 0.55 * directions(end - start))
        texts += writer.texts(topic_of_thread[thread_of[start:end]])
    targets = random.choice(size, QUERIES, replace=False)
    vectors[size : size + QUERIES] = unit(vectors[targets] + 0.8 * directions(QUERIES))
    vectors.flush()
    first, step = datetime.now(UTC) - timedelta(days=365 * YEARS), timedelta(days=365 * YEARS) / size
    memories = [
        {"text": text, "at": (first + row * step).isoformat(timespec="seconds"), "session": str(row // SESSION)}
        for row, text in enumerate(texts[:size])
    ]
    queries = [writer.query(texts[target], number) for number, target in enumerate(targets)]
    return finish(folder, memories, queries, texts[size:])


def embed(folder: Path, banks: list[Path], embedder: Path, most: int) -> Workload:
    """Real texts and questions from memory banks, with the vectors of the default local model."""
    from banks import read_folder

    read = [bank for path in banks for bank in read_folder(path)]
    random = np.random.default_rng(0)

    def some(texts: set[str], count: int) -> list[str]:
        ordered = sorted(texts)
        return [ordered[index] for index in random.permutation(len(ordered))[:count]]

    texts = some({" ".join(memory["text"].split()) for bank in read for memory in bank.memories}, most + WRITES)
    asked = {" ".join(question.text.split()) for bank in read for question in bank.questions}
    # A query of several sentences is embedded in parts, which the other engines do not do.
    queries = some({text for text in asked - set(texts) if not set(text[:-1]) & set(".!?。！？；")}, QUERIES)
    texts, writes = texts[WRITES:], texts[:WRITES]
    given = "".join(f"{text}\n" for text in texts + queries + writes)
    printed = subprocess.run([embedder], input=given, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    np.save(folder / "vectors.npy", unit(np.array([json.loads(line) for line in printed.splitlines()], np.float32)))
    return finish(folder, [{"text": text} for text in texts], queries, writes)
