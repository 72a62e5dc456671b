"""Measure what users wait for, beside peers, and hold each figure against its target."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from driver import BINARY, Config, Home
from speed import report
from speed.measure import WARM_UP, say
from speed.report import Target, number
from speed.workload import read_size

from . import build, embedding, history, hook, search, server

PROMPTS = WARM_UP + server.MEASURED_PROMPTS
EMBEDDED_TEXTS = 1000
HOOK_MESSAGES = 2000
# No process can be seen to use exactly none. This is under a second in a quarter of an hour.
IDLE_SHARE = 0.001


@dataclass(frozen=True)
class Bench:
    binary: Path
    folder: Path
    size: int

    @property
    def example(self) -> Path:
        return self.binary.parent / "examples" / "measure"

    def default_config(self) -> Config:
        """What `mymem setup` leaves. The first start of a build also compiles the component."""
        home = self.folder / "defaults"
        for step in (["models", "pull"], ["stats"]):
            subprocess.run([self.binary, "--home", home, *step], stdout=subprocess.DEVNULL, check=True)
        config: Config = json.loads((home / "config.json").read_text("utf-8"))
        return config

    def embedding(self) -> Iterator[Target]:
        got = embedding.measure(self.example, history.generate(self.folder / "past", EMBEDDED_TEXTS, 0).texts)
        figure = f"{got['rate']:,.0f} against {got['peer']:,.0f}; the default model does {got['default']:,.0f}"
        yield "Texts embedded a second, against ONNX Runtime with int8", "ahead", figure, got["rate"] > got["peer"]
        figure = f"{got['cosine']:.4f} against {got['peer_cosine']:.4f}"
        yield "Their cosine with 32-bit vectors", "no lower", figure, got["cosine"] >= got["peer_cosine"]

    def hook(self) -> Iterator[Target]:
        past = history.generate(self.folder / "past", HOOK_MESSAGES, hook.HOOKS)
        got = hook.measure(self.binary, self.folder, self.default_config(), past)
        extra = got["embedder"] - got["no_model"]
        figure = f"{extra:+.0f} ms ({got['embedder']:.0f} ms, {got['no_model']:.0f} ms)"
        yield "A coding agent's hook with the embedder, over one with no model", "+40 ms", figure, extra <= 40

    def server(self) -> Iterator[Target]:
        past = history.generate(self.folder / "past", self.size, PROMPTS)
        got = server.measure(Home(self.binary, self.folder), self.default_config(), past, self.example)
        at = f"at {got['passages']:,.0f} passages"
        yield lead(f"A prompt's p95 {at}, ahead of ONNX Runtime with LanceDB", 3, got["p95"], got["peer_p95"])
        ratio = got["import"] / got["fts5"]
        figure = f"{ratio:.1f}× ({number(got['import'])} s, {number(got['fts5'])} s)"
        yield "Their backfill until searchable by keyword, against FTS5's insert", "3×", figure, ratio <= 3
        extra = got["busy_p95"] - got["p95"]
        figure = f"{extra:+.1f} ms; all were there after {got['vectors']:.0f} s"
        yield "A prompt's p95 over idle, while their vectors follow", "+25 ms", figure, extra <= 25
        memory = max(got["memory"], got["busy_memory"])
        yield f"The server's peak memory {at}", "300 MB", f"{memory:.0f} MB", memory <= 300
        yield "Its share of a core when idle", f"{IDLE_SHARE:.1%}", f"{got['idle']:.3%}", got["idle"] <= IDLE_SHARE

    def search(self) -> Iterator[Target]:
        got, at = search.measure(self.binary, self.folder, self.size), f"at {self.size:,} memories"
        yield lead(f"Search alone, p95 {at}, ahead of the fastest peer", 5, got["hybrid"], got["peer"])
        yield lead("The same with no vectors, ahead of FTS5", 5, got["keywords"], got["fts5"])

    def build(self) -> Iterator[Target]:
        got = build.measure(self.folder)
        saved = 1 - got["own"] / got["release"]
        figure = f"{saved:.0%} less ({got['own']:,.0f} s, {got['release']:,.0f} s)"
        yield "The CPU time of a cold build, against release 1.0", "33% less", figure, saved >= 1 / 3


PARTS = {part.__name__: part for part in (Bench.embedding, Bench.hook, Bench.server, Bench.search, Bench.build)}


def lead(what: str, target: int, own: float, peer: float) -> Target:
    return what, f"{target}×", f"{peer / own:.1f}× ({number(own)} ms, {number(peer)} ms)", peer / own >= target


def main() -> None:
    parser = argparse.ArgumentParser(prog="./x bench live", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    parser.add_argument("--size", type=read_size, default=100_000, help="messages and memories (default: 100k)")
    parser.add_argument("--write", action="store_true", help="put the rows in docs/performance.md")
    parser.add_argument("--mymem", type=Path, default=BINARY, help="the binary (default: the built one)")
    options = parser.parse_args()
    targets: list[Target] = []
    for name in options.only:
        with tempfile.TemporaryDirectory(prefix="mymem-bench-") as folder:
            for target in PARTS[name](Bench(options.mymem, Path(folder), options.size)):
                say(f"{target[0]}: {target[2]}")
                targets.append(target)
    tables = "\n".join([report.machine("onnxruntime", "lancedb", "apsw"), report.verdicts_table(targets)])
    print(tables)
    if options.write:
        report.fill(report.DOCS / "performance.md", tables, "./x bench live --write")


if __name__ == "__main__":
    main()
