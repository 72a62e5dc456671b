"""Reads the three corpora, whose READMEs define the labels."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
# In the order of the enums in src/.
KINDS = ["fact", "instruction", "forget", "advice", "request", "remark"]
CATEGORIES = ["profile", "preferences", "entities", "events", "cases", "patterns"]
IMPORTANCES = ["low", "normal", "high"]
FORMS = ["preference", "advice", "agenda", "other"]
FACETS = ["safety", "health", "diet", "name", "household", "place", "work", "other"]
TOPICS = [
    "food", "drink", "travel", "lodging", "transport", "vehicles", "fitness", "sports", "outdoors", "health", "beauty",
    "clothing", "home", "housing", "garden", "pets", "children", "social", "gifts", "money", "shopping", "gadgets",
    "software", "career", "learning", "books", "screen", "music", "games", "arts", "media", "writing", "schedule",
]  # fmt: skip


@dataclass
class Sentence:
    text: str
    kind: str
    category: str | None = None
    importance: str | None = None


@dataclass
class TopicLine:
    text: str
    form: str
    topics: list[str]


@dataclass
class FacetLine:
    text: str
    facet: str


def labelled_lines(folder: str, is_label: Callable[[list[str]], bool]) -> Iterator[tuple[str, list[str]]]:
    for path in sorted((FOLDER / folder).glob("*.txt")):
        label: list[str] = []
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            line = line.strip()
            if header := re.fullmatch(r"\[([a-z ]+)\]", line):
                label = header[1].split()
            elif line and not line.startswith("#"):
                if not is_label(label):
                    raise SystemExit(f"{path}, line {number}: it stands under {label}, which is no label")
                yield line, label


def sentences() -> list[Sentence]:
    labels = [[category, importance] for category in CATEGORIES for importance in IMPORTANCES]
    labels += [[kind] for kind in KINDS[1:]]

    def read(text: str, label: list[str]) -> Sentence:
        if len(label) == 2:
            return Sentence(text, "fact", label[0], label[1])
        return Sentence(text, label[0], "preferences" if label[0] == "instruction" else None)

    return [read(text, label) for text, label in labelled_lines("corpus", labels.__contains__)]


def topic_lines() -> list[TopicLine]:
    """A line of terms gives one for each of them."""

    def is_label(label: list[str]) -> bool:
        forms = ["preference", "advice", "question", "terms"]
        return len(label) > 1 and label[0] in forms and set(label[1:]) <= set(TOPICS)

    return [
        TopicLine(part.strip(), form, topics)
        for text, (form, *topics) in labelled_lines("topics", is_label)
        for part in (text.split(",") if form == "terms" else [text])
        if part.strip()
    ]


def facet_lines() -> list[FacetLine]:
    labels = [[facet] for facet in FACETS]
    return [FacetLine(text, label[0]) for text, label in labelled_lines("facets", labels.__contains__)]
