"""Scores the text that reaches the model, so that the figures do not depend on how memories are stored.

A message counts as given when the text has one of its shingles (runs of six words) that at most one other message has.
"""

import re
import statistics
from collections import Counter
from collections.abc import Callable

from banks import Bank, Question
from conversations import text_of

Samples = dict[str, list[float]]
Shingle = tuple[str, ...]
Ask = Callable[[str], str]

RECALL_CHARS = 6000
INJECT_CHARS = 2500
SHINGLE_WORDS = 6
WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
STANDING_BLOCKS = re.compile(r"<mymem-(profile|instructions|handoff|reflection)>.*?</mymem-\1>", re.S)


def words_of(text: str) -> list[str]:
    """A Chinese character counts as a word."""
    return WORD.findall(text.lower())


def shingles(words: list[str], length: int = SHINGLE_WORDS) -> list[Shingle]:
    return list(zip(*(words[start:] for start in range(length)), strict=False))


class Given:
    """A text that the model got."""

    def __init__(self, text: str) -> None:
        self.words = words_of(text)
        self.shingles = shingles(self.words)


class Scorer:
    def __init__(self, bank: Bank) -> None:
        self.questions = bank.questions
        self.words = {str(memory["id"]): words_of(text_of(memory)) for memory in bank.memories}
        own = {name: set(shingles(words)) for name, words in self.words.items()}
        holders = Counter(shingle for some in own.values() for shingle in some)
        self.marks = {name: {one for one in some if holders[one] <= 2} or some for name, some in own.items()}
        self.all_marks = {mark for marks in self.marks.values() for mark in marks}
        self.document_frequency = Counter(word for words in self.words.values() for word in set(words))

    def positions(self, names: frozenset[str], given: Given) -> list[int]:
        """Where each of those messages that are given begins, in words."""
        found = (self.position(name, given) for name in names)
        return [at for at in found if at is not None]

    def position(self, name: str, given: Given) -> int | None:
        marks, runs = self.marks[name], given.shingles
        if not marks:
            # A message that is shorter than a shingle must be given whole.
            whole = tuple(self.words[name])
            marks, runs = {whole}, shingles(given.words, len(whole)) if whole else [()] * len(given.words)
        return next((at for at, run in enumerate(runs) if run in marks), None)

    def answer_words(self, question: Question) -> set[str]:
        """The answer's rare words that the evidence has, or none if it has less than half of them."""
        evidence = {word for name in question.evidence for word in self.words[name]}
        most_holders = max(3, len(self.words) // 10)
        new_words = set(words_of(question.answer)) - set(words_of(question.text))
        rare = {word for word in new_words if self.document_frequency[word] <= most_holders}
        return rare & evidence if 2 * len(rare & evidence) >= len(rare) else set()

    def score_questions(self, recall: Ask, inject: Ask, samples: Samples) -> None:
        for question in self.questions:
            recalled = Given(recall(question.text)[:RECALL_CHARS])
            context = Given(inject(question.text)[:INJECT_CHARS])
            fresh = self.positions(question.evidence, context)
            samples["recall"].append(len(self.positions(question.evidence, recalled)) / len(question.evidence))
            samples["inject"].append(bool(fresh))
            if words := self.answer_words(question):
                samples["answer"].append(3 * len(words.intersection(recalled.words)) >= 2 * len(words))
            if question.stale:
                stale = self.positions(question.stale, context)
                samples["current"].append(bool(fresh) and min(fresh) == min(fresh + stale))

    def score_unrelated(self, inject: Ask, prompts: list[str], samples: Samples) -> None:
        for prompt in prompts:
            injected = inject(prompt)
            samples["idle chars"].append(len(injected))
            context = Given(STANDING_BLOCKS.sub("", injected))
            samples["quiet"].append(self.all_marks.isdisjoint(context.shingles))


def means(samples: Samples) -> dict[str, float]:
    return {name: round(statistics.fmean(values), 3) for name, values in samples.items()}
