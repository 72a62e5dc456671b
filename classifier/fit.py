"""Fits the models to their corpora, writes weights/, and prints figures for held-out lines. `./x fit` runs it."""

import sys
from typing import NamedTuple

import corpora
from mixture import fit_topics
from regression import Head, fit_model

WEIGHTS = corpora.FOLDER / "weights"
# How much worse it is to miss a fact of high importance than any other sentence.
VITAL_COST = 3.0
# What a sentence counts for whose label is only inferred from its label in another corpus.
INFERRED_COST = 0.5
# What a line of a class with few examples counts for.
RARE_COST = 2.0
FORM_OF_FACET = {
    **dict.fromkeys(["safety", "health", "diet"], "preference"),
    **dict.fromkeys(["name", "place", "work"], "other"),
}


class RoleLine(NamedTuple):
    text: str
    form: str | None
    facet: str | None
    cost: float = 1.0


def fit_sentences(program: str) -> None:
    corpus = corpora.sentences()
    costs = [VITAL_COST if sentence.importance == "high" else 1.0 for sentence in corpus]
    heads = [
        Head(corpora.KINDS, [sentence.kind for sentence in corpus], costs, c=12),
        Head(corpora.CATEGORIES, [sentence.category for sentence in corpus], costs, c=12),
        Head(corpora.IMPORTANCES, [sentence.importance for sentence in corpus], costs, c=12),
    ]
    fit_model(WEIGHTS / "sentence.bin", program, [sentence.text for sentence in corpus], heads)


def role_of_sentence(sentence: corpora.Sentence) -> RoleLine:
    """A label is None where the sentence's own does not settle it. Capture may take a remark for a fact."""
    if sentence.kind == "advice":
        return RoleLine(sentence.text, "advice", None)
    if sentence.kind == "instruction" or sentence.importance == "high" or sentence.category == "profile":
        return RoleLine(sentence.text, None, None)
    form = "preference" if sentence.category == "preferences" else "other"
    return RoleLine(sentence.text, form, "other" if sentence.kind in ("fact", "remark") else None, INFERRED_COST)


def role_of_topic_line(line: corpora.TopicLine) -> RoleLine:
    if line.form == "question" and line.topics == ["schedule"]:
        return RoleLine(line.text, "agenda", None, RARE_COST)
    return RoleLine(line.text, "other" if line.form == "question" else line.form, None)


def role_of_facet_line(line: corpora.FacetLine) -> RoleLine:
    form = FORM_OF_FACET.get(line.facet)
    return RoleLine(line.text, form, line.facet, VITAL_COST if line.facet == "safety" else RARE_COST)


def fit_roles(program: str) -> None:
    lines = [
        *map(role_of_sentence, corpora.sentences()),
        *(role_of_topic_line(line) for line in corpora.topic_lines() if line.form != "terms"),
        *map(role_of_facet_line, corpora.facet_lines()),
    ]
    lines = [line for line in lines if line.form or line.facet]
    costs = [line.cost for line in lines]
    heads = [
        Head(corpora.FORMS, [line.form for line in lines], costs, c=10),
        Head(corpora.FACETS, [line.facet for line in lines], costs, c=10),
    ]
    fit_model(WEIGHTS / "role.bin", program, [line.text for line in lines], heads)


if __name__ == "__main__":
    fit_sentences(sys.argv[1])
    fit_roles(sys.argv[1])
    fit_topics(WEIGHTS / "topics.bin", sys.argv[1])
