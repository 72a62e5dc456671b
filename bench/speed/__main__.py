"""Measure MyMem beside LanceDB and SQLite, and print the tables of docs/performance.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from driver import BINARY, Home

from . import report, workload
from .embedder import embedder
from .measure import Figures
from .mymem import Subject
from .peers import PEERS
from .workload import Workload

LARGE = 1_000_000


def read_size(text: str) -> int:
    factor = {"k": 1000, "m": 1_000_000}.get(text[-1:].lower(), 1)
    digits = text if factor == 1 else text[:-1]
    if not digits.isdigit() or int(digits) * factor < 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size of 1000 or more, such as 10k or 1M")
    return int(digits) * factor


def say(what: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {what}", file=sys.stderr, flush=True)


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


def measure(work: Workload, options: argparse.Namespace) -> report.Run:
    peers = measure_peers(work)
    say("MyMem")
    with embedder(work) as lookup:
        own = Subject(Home(options.mymem, work.folder), work, lookup, options.native).measure()
        tenth = None
        if work.size >= LARGE:
            part = work.first_tenth()
            subject = Subject(Home(options.mymem, part.folder), part, lookup, options.native)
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
