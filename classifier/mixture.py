"""Fits the topic model: each word votes for topics, by as much as it tells about them.

A text's topics are a mixture of its words' votes. Unlike the product that naive Bayes takes, a mixture lets
"restaurants in Lisbon" be about both food and travel.
"""

from pathlib import Path

import corpora
import numpy as np
from numpy.typing import NDArray
from regression import HELD_OUT_ONE_IN, WEIGHT_STEP, vectorize, write_weights
from scipy.sparse import csr_matrix
from scipy.special import softmax

TOPICS = len(corpora.TOPICS)
# What these count for beside a sentence: a listed word, a question about plans, whose days are no topic of other
# requests, a line of the facet corpus, and a sentence with a guessed label.
TERM_WEIGHT = 12.0
CALENDAR_WEIGHT = 0.2
FACET_WEIGHT = 0.25
GUESS_WEIGHT = 0.5
FACET_TOPICS = {"diet": ["food"], "safety": ["food", "health"]}
# Pseudo-counts that draw a rare word towards the uniform distribution.
SMOOTHING = 3.0
# The powers to which a word's distribution, and its share of the most information that a word can give, are raised.
SHARPNESS = 1.5
INFORMATION_POWER = 2.5
# The inverse temperature of the labels that unlabelled sentences are given.
CONFIDENCE = 4.0
# The stored weight of a whole vote. src/topics.rs has the same figure.
FULL_VOTE = 127 * WEIGHT_STEP

Array = NDArray[np.float64]


def posteriors(counts: Array) -> tuple[Array, Array]:
    """Each word's distribution over topics, and its Kullback-Leibler divergence from the uniform one, from 0 to 1."""
    shares = (counts + SMOOTHING / TOPICS) / (counts.sum(axis=1, keepdims=True) + SMOOTHING)
    return shares, (shares * np.log(shares * TOPICS)).sum(axis=1, keepdims=True) / np.log(TOPICS)


def fit(labelled: csr_matrix, labels: Array, unlabelled: csr_matrix) -> Array:
    """One round of self-training: naive Bayes labels more sentences, which show how common each word really is."""
    counts = labelled.sign().T @ labels
    shares, information = posteriors(counts)
    guessed = softmax(CONFIDENCE * (unlabelled @ (np.log(shares * TOPICS) * information**SHARPNESS)), axis=1)
    shares, information = posteriors(counts + GUESS_WEIGHT * (unlabelled.sign().T @ guessed))
    sharpened = shares**SHARPNESS
    votes: Array = sharpened / sharpened.sum(axis=1, keepdims=True) * information**INFORMATION_POWER
    return votes


def weight_of(line: corpora.TopicLine) -> float:
    """A term of several words says less of each: "dog food" does not make "food" a word about pets."""
    if line.form == "terms":
        return TERM_WEIGHT / len(line.text.split()) ** 2
    return CALENDAR_WEIGHT if (line.form, line.topics) == ("question", ["schedule"]) else 1.0


def fit_topics(path: Path, program: str) -> None:
    lines = [(line.text, line.topics, weight_of(line)) for line in corpora.topic_lines()]
    limits = [line for line in corpora.facet_lines() if line.facet in FACET_TOPICS]
    lines += [(line.text, FACET_TOPICS[line.facet], FACET_WEIGHT) for line in limits]
    others = [sentence.text for sentence in corpora.sentences() if sentence.kind in ("fact", "advice", "request")]
    matrix, hashes = vectorize([text for text, _, _ in lines] + others, [program, path.stem], min_texts=1)
    labelled, unlabelled = matrix[: len(lines)], matrix[len(lines) :]
    labels = np.array([np.isin(corpora.TOPICS, topics) * weight / len(topics) for _, topics, weight in lines])

    held_out = np.array([weight == 1 and row % HELD_OUT_ONE_IN == 0 for row, (_, _, weight) in enumerate(lines)])
    predicted = (labelled[held_out] @ fit(labelled[~held_out], labels[~held_out], unlabelled)).argmax(axis=1)
    accuracy = np.take_along_axis(labels[held_out], predicted[:, None], axis=1).astype(bool).mean()
    print(f"The first topic is right for {accuracy:.2f} of the held-out sentences")
    write_weights(path, hashes, np.vstack([np.zeros(TOPICS), FULL_VOTE * fit(labelled, labels, unlabelled)]))
