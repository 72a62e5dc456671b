#!/usr/bin/env python3
"""Fit the injection gate, a logistic regression, to the evidence that the built binary explains.

A bank's questions should open the gate, and unrelated prompts should not. Besides the given folders it uses the
everyday banks: whole, cut down to a few memories, and buried in all the other memories.
With an embedder in --config it fits the weights for vectors, on the paraphrases too, and otherwise those without.
"""

import argparse
import math
import random
import re
import statistics
from pathlib import Path

import driver
import weights
from banks import DATA, Bank, read_folder, read_prompts

STEPS = 40_000
DECAY = 1e-4
# How many missed injections a needless one is worth.
NOISE_COST = 3.0
# Bounds the time spent on a folder of many banks.
MAX_BANKS = 8
SMALL_SIZES = (1, 3, 3, 3, 3, 6, 10)

Evidence = list[float]
# The evidence of unrelated prompts, and of questions.
Group = tuple[list[Evidence], list[Evidence]]


def cut_down(bank: Bank, size: int, chooser: random.Random) -> Bank:
    memories = chooser.sample(bank.memories, size)
    kept = {memory["id"] for memory in memories}
    return Bank(memories, [question for question in bank.questions if question.evidence <= kept])


def stores(paths: list[Path], with_vectors: bool) -> dict[str, list[Bank]]:
    chooser, everyday = random.Random(0), read_folder(DATA / "everyday")
    folders = {path.name: read_folder(path)[:MAX_BANKS] for path in paths}
    banks = [bank for folder in [everyday, *folders.values()] for bank in folder]
    memories = [{**memory, "id": f"{index}:{memory['id']}"} for index, b in enumerate(banks) for memory in b.memories]
    if with_vectors:
        folders["paraphrases"] = read_folder(DATA / "paraphrases")
    return folders | {
        "everyday": everyday,
        "few": [cut_down(bank, size, chooser) for bank in everyday for size in SMALL_SIZES],
        "buried": [Bank(memories, [question for bank in everyday for question in bank.questions])],
    }


def evidence(session: driver.Session, prompt: str, names: list[str]) -> Evidence:
    stages = session.call("mymem_explain", query=prompt, limit=1)["stages"]
    detail = next(stage["detail"] for stage in stages if stage["name"] == "gate")
    values = {"bias": "1"} | dict(re.findall(r"(\w+)=(\S+)", detail))
    return [float(values[name]) for name in names]


def margin(values: list[float], example: Evidence) -> float:
    return sum(weight * value for weight, value in zip(values, example, strict=True))


def fit(groups: list[Group], size: int) -> list[float]:
    """Every group counts alike, and so do its two sides, but for NOISE_COST."""
    chooser, values, variance = random.Random(0), [0.0] * size, [1e-6] * size
    for step in range(STEPS):
        gradient = [DECAY * value for value in values]
        for wanted, (side, cost) in enumerate(zip(chooser.choice(groups), (NOISE_COST, 1.0), strict=True)):
            example = chooser.choice(side)
            error = cost * (0.5 + math.tanh(margin(values, example) / 2) / 2 - wanted)
            gradient = [slope + error * value for slope, value in zip(gradient, example, strict=True)]
        variance = [total + slope**2 for total, slope in zip(variance, gradient, strict=True)]
        rate = 1.5 * (1 - step / STEPS)
        values = [v - rate * g / math.sqrt(total) for v, g, total in zip(values, gradient, variance, strict=True)]
    return values


def figures(group: Group, values: list[float]) -> str:
    noisy, opened = (statistics.fmean(margin(values, example) > 0 for example in side) for side in group)
    return f"opens {opened:.3f} quiet {1 - noisy:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    driver.add_arguments(parser)
    parser.add_argument("--leave-out", action="store_true", help="also score each group with weights from the rest")
    parser.add_argument("--write", action="store_true", help="put the weights into weights.rs")
    options = parser.parse_args()
    names, unrelated = weights.read_gate_names(), read_prompts(options.unrelated)
    config = {**options.config, "enableManagementTools": True}
    groups: dict[str, Group] = {}
    for name, banks in stores(options.folders, "embedding" in config).items():
        closed, opened = groups[name] = ([], [])
        for bank in banks:
            with driver.imported(options.mymem, bank, config) as home, home.session(config) as session:
                closed += [evidence(session, prompt, names) for prompt in unrelated]
                opened += [evidence(session, question.text, names) for question in bank.questions]
    values = fit(list(groups.values()), len(names))
    for name, group in groups.items():
        line = f"{name:16} fitted {figures(group, values)}"
        if options.leave_out:
            line += f"   left out {figures(group, fit([g for g in groups.values() if g is not group], len(names)))}"
        print(line, flush=True)
    fitted = dict(zip(names, values, strict=True))
    print(" ".join(f"{name}={value:.2f}" for name, value in fitted.items()))
    if options.write:
        weights.write(weights.GATE, int("embedding" in config), fitted)


if __name__ == "__main__":
    main()
