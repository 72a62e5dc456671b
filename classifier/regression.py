"""Multinomial logistic regression over hashed features, stored as src/linear.rs reads it."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

WEIGHT_STEP = 0.25
# Pseudo-counts that draw a rare feature towards the prior.
SMOOTHING = 4
HELD_OUT_ONE_IN = 10
MIN_TEXTS = 2


@dataclass
class Head:
    """One choice among some classes. A text with the label None takes no part in it."""

    classes: list[str]
    labels: list[str | None]
    costs: list[float]
    # The inverse strength of the L2 penalty.
    c: float


def vectorize(texts: list[str], command: list[str], min_texts: int) -> tuple[csr_matrix, NDArray[np.uint32]]:
    """A row of unit length for each text, and the hash of each column. A feature of too few texts is left out."""
    printed = subprocess.run(command, input="\n".join(texts), encoding="utf-8", stdout=subprocess.PIPE, check=True)
    rows = [np.array(line.split(), dtype=np.uint32) for line in printed.stdout.splitlines()]
    hashes, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    values = np.concatenate([np.full(len(row), max(len(row), 1) ** -0.5) for row in rows])
    matrix = csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])))
    # The hash 0 stands for the bias.
    kept = (counts >= min_texts) & (hashes != 0)
    return matrix[:, kept], hashes[kept]


def informativeness(matrix: csr_matrix, classes: NDArray[np.int64]) -> NDArray[np.float64]:
    """A scale for each feature, as in NBSVM, so that the penalty bears less on the features that tell classes apart.

    It is the root of the Kullback-Leibler divergence between the classes of a feature's sentences and of all.
    """
    counts = np.array([(matrix[classes == label] > 0).sum(axis=0).A1 for label in np.unique(classes)])
    prior = counts.sum(axis=1, keepdims=True) / counts.sum()
    posterior = (counts + SMOOTHING * prior) / (counts.sum(axis=0) + SMOOTHING)
    divergence = np.sqrt(np.maximum((posterior * np.log(posterior / prior)).sum(axis=0), 0))
    scale: NDArray[np.float64] = divergence / divergence[counts.any(axis=0)].mean()
    return scale


def fit(matrix: csr_matrix, classes: NDArray[np.int64], costs: NDArray[np.float64], c: float) -> NDArray[np.float64]:
    """A column of weights for each class, with the bias in the first row."""
    scale = informativeness(matrix, classes)
    model = LogisticRegression(C=c, solver="newton-cg").fit(matrix @ diags(scale), classes, costs)
    return np.vstack([model.intercept_, (model.coef_ * scale).T])


def fit_head(matrix: csr_matrix, head: Head) -> NDArray[np.float64]:
    """Fits the rows that have a label, after a trial that holds some of them out."""
    rows = np.array([label is not None for label in head.labels])
    features, costs = matrix[rows], np.array(head.costs)[rows]
    classes = np.array([head.classes.index(label) for label in head.labels if label is not None])
    held_out = np.arange(len(classes)) % HELD_OUT_ONE_IN == 0
    trial = fit(features[~held_out], classes[~held_out], costs[~held_out], head.c)
    predicted = (features[held_out] @ trial[1:] + trial[0]).argmax(axis=1)
    print(classification_report(classes[held_out], predicted, target_names=head.classes))
    return fit(features, classes, costs, head.c)


def fit_model(path: Path, program: str, texts: list[str], heads: list[Head]) -> None:
    """Writes the weights of some heads that share their features. The file's name chooses those."""
    matrix, hashes = vectorize(texts, [program, path.stem], MIN_TEXTS)
    write_weights(path, hashes, np.hstack([fit_head(matrix, head) for head in heads]))


def write_weights(path: Path, hashes: NDArray[np.uint32], weights: NDArray[np.float64]) -> None:
    """The first row of weights is the bias. A feature whose weights all round to zero is left out."""
    steps = np.clip(np.round(weights / WEIGHT_STEP), -127, 127).astype(np.int8)
    records = np.hstack([np.insert(hashes, 0, 0).astype("<u4").view(np.int8).reshape(-1, 4), steps])
    kept = np.insert(steps[1:].any(axis=1), 0, True)
    path.write_bytes(records[kept].tobytes())
    print(f"{path.name}: {kept.sum() - 1} features")
