"""Fits the classifier to corpus/, writes weights.bin, and prints figures for held-out lines. `./x fit` runs it."""

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, diags
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

FOLDER = Path(__file__).parent
# In the order of the enums in src/lib.rs.
KINDS = ["fact", "instruction", "forget", "advice", "request", "remark"]
CATEGORIES = ["profile", "preferences", "entities", "events", "cases", "patterns"]
IMPORTANCES = ["low", "normal", "high"]
WEIGHT_STEP = 0.25
# The inverse strength of the L2 penalty.
C = 12.0
# A feature of fewer sentences is left out.
MIN_SENTENCES = 2
# Pseudo-counts that draw a rare feature towards the prior.
SMOOTHING = 4
# How much worse it is to miss a fact of high importance than any other sentence.
VITAL_COST = 3.0
HELD_OUT_ONE_IN = 10


@dataclass
class Sentence:
    text: str
    kind: str
    category: str | None = None
    importance: str | None = None


def labelled(text: str, label: list[str]) -> Sentence | None:
    match label:
        case [category, importance] if category in CATEGORIES and importance in IMPORTANCES:
            return Sentence(text, "fact", category, importance)
        case ["instruction"]:
            return Sentence(text, "instruction", "preferences")
        case [kind] if kind in KINDS[1:]:
            return Sentence(text, kind)
    return None


def read_corpus() -> list[Sentence]:
    sentences = []
    for path in sorted((FOLDER / "corpus").glob("*.txt")):
        label: list[str] = []
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            line = line.strip()
            if header := re.fullmatch(r"\[([a-z ]+)\]", line):
                label = header[1].split()
            elif line and not line.startswith("#"):
                sentence = labelled(line, label)
                if sentence is None:
                    raise SystemExit(f"{path}, line {number}: it stands under {label}, which is no label")
                sentences.append(sentence)
    return sentences


def vectorize(texts: list[str], program: str) -> tuple[csr_matrix, NDArray[np.uint32]]:
    """A row of unit length for each text, and the hash of each column's feature."""
    printed = subprocess.run([program], input="\n".join(texts), encoding="utf-8", stdout=subprocess.PIPE, check=True)
    rows = [np.array(line.split(), dtype=np.uint32) for line in printed.stdout.splitlines()]
    hashes, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    values = np.concatenate([np.full(len(row), len(row) ** -0.5) for row in rows])
    matrix = csr_matrix((values, columns, np.cumsum([0, *map(len, rows)])))
    # The hash 0 stands for the bias.
    kept = (counts >= MIN_SENTENCES) & (hashes != 0)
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


def fit(matrix: csr_matrix, classes: NDArray[np.int64], costs: NDArray[np.float64]) -> NDArray[np.float64]:
    """A column of weights for each class, with the bias in the first row."""
    scale = informativeness(matrix, classes)
    model = LogisticRegression(C=C, solver="newton-cg").fit(matrix @ diags(scale), classes, costs)
    return np.vstack([model.intercept_, (model.coef_ * scale).T])


def fit_head(matrix: csr_matrix, labels: list[str | None], names: list[str], costs: list[float]) -> NDArray[np.float64]:
    """Fits the rows that have a label, after a trial that holds some of them out."""
    rows = np.array([label is not None for label in labels])
    features, row_costs = matrix[rows], np.array(costs)[rows]
    classes = np.array([names.index(label) for label in labels if label is not None])
    held_out = np.arange(len(classes)) % HELD_OUT_ONE_IN == 0
    trial = fit(features[~held_out], classes[~held_out], row_costs[~held_out])
    predicted = (features[held_out] @ trial[1:] + trial[0]).argmax(axis=1)
    print(classification_report(classes[held_out], predicted, target_names=names))
    return fit(features, classes, row_costs)


def main(program: str) -> None:
    corpus = read_corpus()
    matrix, hashes = vectorize([sentence.text for sentence in corpus], program)
    costs = [VITAL_COST if sentence.importance == "high" else 1.0 for sentence in corpus]
    heads = [
        fit_head(matrix, [sentence.kind for sentence in corpus], KINDS, costs),
        fit_head(matrix, [sentence.category for sentence in corpus], CATEGORIES, costs),
        fit_head(matrix, [sentence.importance for sentence in corpus], IMPORTANCES, costs),
    ]
    weights = np.clip(np.round(np.hstack(heads) / WEIGHT_STEP), -127, 127).astype(np.int8)
    records = np.hstack([np.insert(hashes, 0, 0).astype("<u4").view(np.int8).reshape(-1, 4), weights])
    (FOLDER / "weights.bin").write_bytes(records.tobytes())
    print(f"{len(corpus)} sentences, {len(hashes)} features")


if __name__ == "__main__":
    main(sys.argv[1])
