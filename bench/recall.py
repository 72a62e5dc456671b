#!/usr/bin/env python3
"""Measure recall quality on folders of memory banks. bench/README.md describes the format and the method.

Each bank's conversations go through the hooks, and each question is then asked in a new conversation.
Only the text that reaches the model is scored. Plain SQLite FTS5 gets the same messages and questions.

recall    the mean share of a question's evidence in the text of mymem_recall
inject    the share of questions whose automatic injection holds any evidence
answer    the share of questions whose recalled text has two thirds of the answer's rare words
current   where a fact changed: the share of injections that have the new statement, and no stale one before it
quiet     the share of unrelated prompts that get no memories

With --imported, `mymem import` loads each message as a memory, and results are scored by their ids.

R@k       the mean share of a question's evidence among the first k results of mymem_recall
injected  the mean number of memories in an injection
ms        the mean time of mymem_recall, as its caller sees it
"""

import argparse
import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import conversations
import driver
import ranking
from banks import Bank, read_folder, read_prompts
from driver import Config, Session
from fts5 import Fts5
from scoring import Samples, Scorer, means

HOOK_COLUMNS = ["recall", "inject", "answer", "current", "quiet", "idle chars"]
IMPORTED_COLUMNS = ["R@5", "R@10", "inject", "injected", "quiet", "ms"]
RECALLED, INJECTED = 10, 5

Configs = dict[str, Config]
"""By what a row's label has after the name of its folder. The one under "" fills the store."""
Rows = dict[str, Samples]


class Asker:
    """Asks each question in a conversation of its own."""

    def __init__(self, session: Session, bank: Bank) -> None:
        self.session = session
        self.caller = conversations.first_speaker(bank)

    def ask(self, method: str, args: dict[str, Any], render: bool = False) -> Any:
        caller = {**self.caller, "session": f"bench-{self.session.calls}"}
        return self.session.wait(self.session.send_as(method, caller, args, render))

    def recall(self, query: str) -> str:
        result = self.ask("mymem_recall", {"query": query, "limit": RECALLED}, render=True)
        ranking.refuse_fallback(result["details"])
        return str(result["text"])

    def inject(self, prompt: str) -> str:
        return str(self.ask("hook.prompt-build", {"prompt": prompt})["context"])


def through_hooks(binary: Path, bank: Bank, configs: Configs, unrelated: list[str], rows: Rows) -> None:
    scorer = Scorer(bank)
    with driver.empty_home(binary) as home:
        with home.session(configs[""]) as session:
            conversations.play(session, bank)
        for label, config in configs.items():
            with home.session(config) as session:
                asker = Asker(session, bank)
                scorer.score_questions(asker.recall, asker.inject, rows[label])
                scorer.score_unrelated(asker.inject, unrelated, rows[label])
    search = Fts5(bank).search
    scorer.score_questions(partial(search, limit=RECALLED), partial(search, limit=INJECTED), rows[" FTS5"])
    scorer.score_unrelated(partial(search, limit=INJECTED), unrelated, rows[" FTS5"])


def imported(binary: Path, bank: Bank, configs: Configs, unrelated: list[str], rows: Rows) -> None:
    with driver.imported(binary, bank, configs[""]) as home:
        for label, config in configs.items():
            with home.session(config) as session:
                ranking.measure(session, bank, unrelated, rows[label])


def without(config: Config, stage: str) -> Config:
    retrieval = config.get("retrieval", {})
    return {**config, "retrieval": {**retrieval, "disabledStages": [*retrieval.get("disabledStages", []), stage]}}


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:36}" + "".join(f"{cell:>11}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    driver.add_arguments(parser)
    parser.add_argument("--imported", action="store_true", help="import the memories, in place of using the hooks")
    parser.add_argument("--without", default="", metavar="STAGE,...", help="also measure with each of these off")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    unrelated = read_prompts(options.unrelated)
    folders = {folder.resolve().name: read_folder(folder) for folder in options.folders}
    stages = [stage for stage in options.without.split(",") if stage]
    configs = {"": options.config} | {f" without {stage}": without(options.config, stage) for stage in stages}
    measure, columns = (imported, IMPORTED_COLUMNS) if options.imported else (through_hooks, HOOK_COLUMNS)

    results: dict[str, dict[str, float]] = {}
    if not options.json:
        print_row("", columns)
    for name, banks in folders.items():
        rows: Rows = defaultdict(lambda: defaultdict(list))
        for bank in banks:
            if bank.questions:
                measure(options.mymem, bank, configs, unrelated, rows)
        for label, samples in rows.items():
            row = results[name + label] = means(samples)
            if not options.json:
                print_row(name + label, [f"{row[column]:.3f}" if column in row else "-" for column in columns])
    if options.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
