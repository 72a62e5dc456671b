"""Measure MyMem beside LanceDB and SQLite, and print the tables of docs/performance.md."""

import argparse
import json
import tempfile
from pathlib import Path

from driver import BINARY, Home

from . import report, workload
from .embedder import embedder
from .measure import say
from .mymem import Subject
from .peers import measure_peers
from .workload import Workload, read_size

LARGE = 1_000_000


def measure(work: Workload, options: argparse.Namespace) -> report.Run:
    peers = measure_peers(work)
    say("MyMem")
    with embedder(work) as lookup:
        own = Subject(Home(options.mymem, work.folder), work, lookup).measure(options.native)
        tenth = None
        if work.size >= LARGE:
            part = work.first_tenth()
            subject = Subject(Home(options.mymem, part.folder), part, lookup)
            tenth = subject.build() | subject.write()
    return report.Run(work.size, work.vectors.shape[1], {report.MYMEM: own, **peers}, tenth)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./x bench", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=read_size, metavar="SIZE", help="default: 1k 10k 100k")
    parser.add_argument("--real", nargs="+", type=Path, metavar="FOLDER", help="also embed 10k texts of these banks")
    parser.add_argument("--write", action="store_true", help="put the tables and the plot in docs/ and bench/README.md")
    parser.add_argument("--mymem", type=Path, default=BINARY, help="the binary (default: the built one)")
    parser.add_argument("--native", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    runs, real = [], None
    for size in options.sizes or [1000, 10_000, 100_000]:
        with tempfile.TemporaryDirectory(prefix="mymem-bench-") as folder:
            say(f"generating {size:,} memories")
            runs.append(measure(workload.generate(Path(folder), size, 1536 if size >= LARGE else 1024), options))
            say(json.dumps(runs[-1].engines))
    if options.real:
        with tempfile.TemporaryDirectory(prefix="mymem-bench-") as folder:
            say("embedding real texts")
            model = options.mymem.parent / "examples" / "measure"
            real = measure(workload.embed(Path(folder), options.real, model, 10_000), options)
    print(report.tables(runs, real))
    if options.write:
        report.write(runs, real)


if __name__ == "__main__":
    main()
