#!/usr/bin/env python3
"""Fit the ranking weights to the signals that the built binary explains for the 50 best results of each question.

The loss is that of a softmax of each piece of evidence against the results that are none. Every folder counts alike.
With an embedder in --config it fits the weights for vectors, and otherwise those without.
The binary must have been built from the present weights. After --write, build again.
"""

import argparse
import math
import random
import statistics
from dataclasses import dataclass
from pathlib import Path

import driver
import weights
from banks import Bank, read_folder
from weights import Weight

STEPS = 1200
BATCH = 24
DECAY = 3e-4
# A weight of zero would hide its signal from the next fit.
LEAST = 0.05
# A folder with fewer questions than this counts for less.
FULL_FOLDER = 400

Signals = list[tuple[int, float]]


@dataclass(frozen=True)
class Example:
    results: list[Signals]
    is_evidence: list[bool]
    evidence: int


def collect(binary: Path, config: driver.Config, banks: list[Bank], table: dict[str, Weight]) -> list[Example]:
    index = {name: position for position, name in enumerate(table)}
    examples = []
    for bank in banks:
        with driver.imported(binary, bank, config) as home, home.session(config) as session:
            for question in bank.questions:
                hits = session.call("mymem_explain", query=question.text, limit=50)["memories"]
                parts = [dict(hit["signals"]).items() for hit in hits]
                results = [[(index[name], part / table[name].value) for name, part in hit if part] for hit in parts]
                is_evidence = [hit["externalId"] in question.evidence for hit in hits]
                examples.append(Example(results, is_evidence, len(question.evidence)))
    return examples


def scores(example: Example, values: list[float]) -> list[float]:
    return [sum(values[index] * value for index, value in signals) for signals in example.results]


def add_gradient(example: Example, values: list[float], gradient: list[float]) -> None:
    odds = [math.exp(score) for score in scores(example, values)]
    labelled = list(zip(odds, example.is_evidence, strict=True))
    others = sum(odd for odd, is_evidence in labelled if not is_evidence) + 1e-9
    chances = [odd / (odd + others) for odd in odds]
    # Evidence that is far out of reach pulls less: some of it is mislabelled, and none of it will be shown.
    pulls = [(1 - chance) * chance**0.15 * hit for chance, hit in zip(chances, example.is_evidence, strict=True)]
    total = sum(pulls)
    for signals, (odd, is_evidence), pull in zip(example.results, labelled, pulls, strict=True):
        slope = (-pull if is_evidence else total * odd / others) / example.evidence / BATCH
        for index, value in signals:
            gradient[index] += slope * value


def fit(folders: list[list[Example]], table: list[Weight]) -> list[float]:
    """Adam from zero, so that the result does not lean on the present weights."""
    chooser = random.Random(0)
    usable = [[example for example in folder if any(example.is_evidence)] for folder in folders]
    shares = [min(len(folder), FULL_FOLDER) for folder in usable]
    values = [weight.value if weight.how == "set" else 0.0 for weight in table]
    momentum, variance = [0.0] * len(table), [0.0] * len(table)
    for step in range(1, STEPS + 1):
        gradient = [DECAY * value for value in values]
        for folder in chooser.choices(usable, shares, k=BATCH):
            add_gradient(chooser.choice(folder), values, gradient)
        rate = 0.06 * (1 - step / STEPS)
        for index, (weight, slope) in enumerate(zip(table, gradient, strict=True)):
            if weight.how != "set":
                momentum[index] = 0.9 * momentum[index] + 0.1 * slope
                variance[index] = 0.99 * variance[index] + 0.01 * slope**2
                values[index] -= rate * momentum[index] / (math.sqrt(variance[index] / (1 - 0.99**step)) + 1e-8)
                values[index] = max(values[index], LEAST) if weight.how == "positive" else values[index]
    return [math.copysign(max(abs(value), LEAST), value) for value in values]


def figures(examples: list[Example], values: list[float]) -> str:
    def recall(example: Example, depth: int) -> float:
        ranked = sorted(zip(scores(example, values), example.is_evidence, strict=True), reverse=True)
        return sum(is_evidence for _, is_evidence in ranked[:depth]) / example.evidence

    return " ".join(f"R@{depth} {statistics.fmean(recall(one, depth) for one in examples):.3f}" for depth in (5, 10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    driver.add_arguments(parser)
    parser.add_argument("--leave-out", action="store_true", help="also score each folder with weights from the rest")
    parser.add_argument("--write", action="store_true", help="put the weights into weights.rs")
    options = parser.parse_args()
    column = int("embedding" in options.config)
    table = weights.read_ranking(column)
    config = {**options.config, "enableManagementTools": True}
    folders = {path: collect(options.mymem, config, read_folder(path), table) for path in options.folders}
    values = fit(list(folders.values()), list(table.values()))
    for path, examples in folders.items():
        line = f"{path.name:16} fitted {figures(examples, values)}"
        if options.leave_out and len(folders) > 1:
            rest = [others for other, others in folders.items() if other != path]
            line += f"   left out {figures(examples, fit(rest, list(table.values())))}"
        print(line, flush=True)
    fitted = dict(zip(table, values, strict=True))
    print(" ".join(f"{name}={value:.2f}" for name, value in fitted.items()))
    if options.write:
        weights.write(weights.RANKING, column, fitted)


if __name__ == "__main__":
    main()
