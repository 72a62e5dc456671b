"""Reads and rewrites one column of guest/src/search/weights.rs: 0 without vectors, 1 with them."""

import re
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).parent.parent / "guest" / "src" / "search" / "weights.rs"
NUMBERS = r"(?P<w0>-?\d+\.\d+), (?P<w1>-?\d+\.\d+)"
RANKING = re.compile(rf"^    (?P<name>\w+\.\w+) = (?P<how>fitted|positive|set)\({NUMBERS}\);", re.MULTILINE)
GATE = re.compile(rf'^    \("(?P<name>\w+)", \[{NUMBERS}\]\),', re.MULTILINE)


@dataclass(frozen=True)
class Weight:
    value: float
    how: str


def read_ranking(column: int) -> dict[str, Weight]:
    rows = RANKING.finditer(SOURCE.read_text("utf-8"))
    return {row["name"].lower(): Weight(float(row[f"w{column}"]), row["how"]) for row in rows}


def read_gate_names() -> list[str]:
    return [row["name"] for row in GATE.finditer(SOURCE.read_text("utf-8"))]


def write(table: re.Pattern[str], column: int, values: dict[str, float]) -> None:
    source = SOURCE.read_text("utf-8")
    for row in reversed(list(table.finditer(source))):
        if (value := values.get(row["name"].lower())) is not None:
            start, end = row.span(f"w{column}")
            source = f"{source[:start]}{value:.2f}{source[end:]}"
    SOURCE.write_text(source, "utf-8")
