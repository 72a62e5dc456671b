#!/usr/bin/env python3
"""Measure recall quality on folders of memory banks. bench/README.md describes the format.

R@k       the mean share of a question's evidence among the first k results of mymem_recall
inject    the share of questions whose automatic injection holds any evidence
injected  the mean number of memories in it
quiet     the share of unrelated prompts that get no memories
ms        the mean time of mymem_recall, as its caller sees it
"""

import argparse
import json
import statistics
import time
from collections import defaultdict

import driver
from banks import Bank, read_folder, read_prompts
from driver import Config, Session

Samples = dict[str, list[float]]
COLUMNS = ["R@5", "R@10", "inject", "injected", "quiet", "ms"]


def measure(session: Session, bank: Bank, unrelated: list[str], samples: Samples) -> None:
    for question in bank.questions:
        started = time.perf_counter()
        recalled = session.call("mymem_recall", query=question.text, limit=10)
        samples["ms"].append(1000 * (time.perf_counter() - started))
        if recalled.get("notes"):
            raise SystemExit(f"a stage fell back, so the figures would mislead: {recalled['notes']}")
        found = [memory.get("externalId") for memory in recalled["memories"]]
        for depth in (5, 10):
            samples[f"R@{depth}"].append(len(question.evidence.intersection(found[:depth])) / len(question.evidence))
        injected = session.call("hook.prompt-build", prompt=question.text)["memories"]
        samples["inject"].append(any(memory.get("externalId") in question.evidence for memory in injected))
        samples["injected"].append(len(injected))
    samples["quiet"] += [not session.call("hook.prompt-build", prompt=prompt)["memories"] for prompt in unrelated]


def without(config: Config, stage: str) -> Config:
    retrieval = config.get("retrieval", {})
    return {**config, "retrieval": {**retrieval, "disabledStages": [*retrieval.get("disabledStages", []), stage]}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    driver.add_arguments(parser)
    parser.add_argument("--without", default="", metavar="STAGE,...", help="also measure with each of these off")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    unrelated = read_prompts(options.unrelated)
    folders = {folder.resolve().name: read_folder(folder) for folder in options.folders}
    stages = [stage for stage in options.without.split(",") if stage]
    configs = {"": options.config} | {f" without {stage}": without(options.config, stage) for stage in stages}

    results: dict[str, dict[str, float]] = {}
    if not options.json:
        print(f"{'':36}" + "".join(f"{column:>10}" for column in COLUMNS))
    for name, banks in folders.items():
        samples: dict[str, Samples] = {label: defaultdict(list) for label in configs}
        for bank in banks:
            with driver.imported(options.mymem, bank, options.config) as home:
                for label, config in configs.items():
                    with home.session(config) as session:
                        measure(session, bank, unrelated, samples[label])
        for label, taken in samples.items():
            means = results[name + label] = {column: round(statistics.fmean(taken[column]), 3) for column in COLUMNS}
            if not options.json:
                print(f"{name + label:36}" + "".join(f"{mean:10.3f}" for mean in means.values()), flush=True)
    if options.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
