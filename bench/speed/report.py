"""Turns figures into the tables and the plot of docs/performance.md and bench/README.md."""

import itertools
import os
import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from .measure import Figures

MYMEM = "MyMem"
BENCH = Path(__file__).parents[1]
DOCS = BENCH.parent / "docs"
END = "<!-- End of what it writes -->\n"
Target = tuple[str, str, str, bool]


@dataclass(frozen=True)
class Run:
    size: int
    dimensions: int
    engines: dict[str, Figures]
    # MyMem's writes on a tenth of the memories, where the smaller sizes have narrower vectors.
    tenth: Figures | None = None

    @property
    def own(self) -> Figures:
        return self.engines[MYMEM]

    @property
    def label(self) -> str:
        return f"{self.size // 10**6}M" if self.size % 10**6 == 0 else f"{self.size / 1000:.3g}k"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def engine_rows(run: Run, label: str) -> Iterator[list[str]]:
    for name, figures in run.engines.items():
        row = [number(figures["p50"]), number(figures["p95"]), f"{figures['agreement']:.3f}"]
        row += [
            number(run.size / figures["import"]),
            *(number(figures[key]) for key in ("write", "start", "memory", "disk")),
        ]
        yield [f"{label} × {run.dimensions:,}", f"**{name}**", *row] if name == MYMEM else ["", name, *row]


def targets_of(run: Run) -> Iterator[Target]:
    """What is measured, the target, the figure, and whether that meets it."""
    own, at = run.own, f" at {run.label}"
    lead = min(figures["p95"] for name, figures in run.engines.items() if name != MYMEM) / own["p95"]
    # `./x bench live` has this figure at 100,000.
    if run.size == 10_000:
        yield f"Recall p95{at}, ahead of the fastest peer", "5×", f"{lead:.1f}×", lead >= 5
    if run.size == 10**6:
        yield f"Recall p95{at}, ahead of the fastest peer", "1×", f"{lead:.1f}×", lead >= 1
        yield f"Recall p95{at}", "50 ms", f"{number(own['p95'])} ms", own["p95"] <= 50
    yield f"Top-10 agreement{at}", "0.97", f"{own['agreement']:.3f}", own["agreement"] >= 0.97
    if "wasm" in own:
        ratio = own["wasm"] / own["native"]
        figure = f"{ratio:.2f}× ({own['wasm']:.2f} ms, {own['native']:.2f} ms)"
        yield f"wasmtime against native{at}", "1.5×", figure, ratio <= 1.5
    if (slack := {1000: 50, 100_000: 150}.get(run.size)) and "one_shot_sqlite3" in own:
        extra = own["one_shot"] - own["one_shot_sqlite3"]
        yield f"One-shot recall{at}, over `sqlite3`", f"+{slack} ms", f"{extra:+.0f} ms", extra <= slack
    if most := {10_000: 60, 10**6: 1000}.get(run.size):
        yield f"Peak memory{at}", f"{most:,} MB", f"{own['memory']:.0f} MB", own["memory"] <= most
    extras = [own[state] - own["idle"] for state in ("importing", "maintaining", "hanging")]
    figure = ", ".join(f"{extra:+.1f}" for extra in extras) + " ms"
    yield f"Recall p95{at} over idle: import, maintenance, hanging model", "+25 ms", figure, max(extras) <= 25


def targets(runs: list[Run], real: Run | None) -> Iterator[Target]:
    yield from itertools.chain.from_iterable(map(targets_of, runs))
    if real:
        agreement = real.own["agreement"]
        yield "Top-10 agreement on real embeddings", "0.97", f"{agreement:.3f}", agreement >= 0.97
    for small, large in itertools.pairwise(runs):
        if large.size == 10 * small.size:
            yield from growth(f" from {small.label} to {large.label}", small.own, large.own)
    for run in runs:
        if run.tenth:
            yield from growth(f" from a tenth of {run.label}, at the same width", run.tenth, run.own)


def growth(step: str, small: Figures, large: Figures) -> Iterator[Target]:
    importing, store, update = (large[key] / small[key] for key in ("import", "write", "update"))
    yield f"Import time{step}", "12×", f"{importing:.1f}×", importing <= 12
    yield f"One store, one update{step}", "1.5×", f"{store:.1f}×, {update:.1f}×", max(store, update) <= 1.5


def machine(*packages: str) -> str:
    info = Path("/proc/cpuinfo").read_text().splitlines() if Path("/proc/cpuinfo").exists() else []
    processor = next((line.split(":")[1].strip() for line in info if line.startswith("model name")), platform.machine())
    peers = ", ".join(f"{package} {version(package)}" for package in packages)
    return f"{os.cpu_count()} cores of {processor}, {platform.system()}; {peers}.\n"


def comparison_table(runs: list[Run], real: Run | None) -> str:
    header = ["Memories", "Engine", "p50 ms", "p95 ms", "Agreement", "Imports/s", "Write ms", "Start ms"]
    rows = [row for run in runs for row in engine_rows(run, run.label)]
    rows += engine_rows(real, f"{real.label} real") if real else []
    return "\n".join([machine("lancedb", "sqlite-vec", "apsw"), table([*header, "Memory MB", "Disk MB"], rows)])


def targets_table(runs: list[Run], real: Run | None) -> str:
    return verdicts_table(list(targets(runs, real)))


def verdicts_table(measured: list[Target]) -> str:
    verdicts = [[*target[:3], "met" if target[3] else "**missed**"] for target in measured]
    return table(["What", "Target", "Measured", ""], verdicts)


def tables(runs: list[Run], real: Run | None) -> str:
    return "\n".join([comparison_table(runs, real), targets_table(runs, real)])


def plot(runs: list[Run], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = [("p95", "Search p95 (ms)"), ("memory", "Peak memory (MB)"), ("start", "Start to first answer (ms)")]
    for index, (key, title) in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), index)
        for name in runs[0].engines:
            values, width = [run.engines[name][key] for run in runs], 3 if name == MYMEM else 1.5
            axes.loglog([run.size for run in runs], values, "o-", label=name, linewidth=width)
        axes.set_title(title, fontsize=11)
        axes.set_xticks([run.size for run in runs], [run.label for run in runs])
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=110)


def fill(page: Path, content: str, command: str = "./x bench --write") -> None:
    """Replaces what stands between the page's two markers for a command."""
    begin = f"<!-- Written by {command} -->\n"
    before, rest = page.read_text("utf-8").split(begin)
    page.write_text(f"{before}{begin}\n{content}\n{END}{rest.split(END, 1)[1]}", "utf-8")


def write(runs: list[Run], real: Run | None) -> None:
    fill(DOCS / "performance.md", comparison_table(runs, real))
    fill(BENCH / "README.md", targets_table(runs, real))
    plot(runs, DOCS / "performance.png")
