"""Clocks and gauges that every engine is measured with."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

Figures = dict[str, float]
WARM_UP = 20
# A slow engine stops after this long, once it has this many samples.
TIMEOUT_SECONDS = 8
MIN_SAMPLES = 12


def say(what: str) -> None:
    print(f"{time.strftime('%H:%M:%S')} {what}", file=sys.stderr, flush=True)


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def sample(work: Callable[[int], object], numbers: range) -> list[float]:
    times: list[float] = []
    for number in numbers:
        times.append(milliseconds(lambda: work(number)))  # noqa: B023
        if len(times) >= MIN_SAMPLES and sum(times) > 1000 * TIMEOUT_SECONDS:
            break
    return times


def percentile(times: list[float], share: int) -> float:
    return float(np.percentile(times, share))


def peak_megabytes(process: int | str = "self") -> float:
    """The most that was ever resident, or 0 where the system does not say."""
    try:
        lines = Path(f"/proc/{process}/status").read_text().splitlines()
    except OSError:
        return 0.0
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM")), 0.0)


def disk_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
