"""Scores the ranking of imported memories by their ids, as the fitting scripts do."""

import time
from typing import Any

from banks import Bank
from driver import Session
from scoring import Samples


def refuse_fallback(recalled: dict[str, Any]) -> None:
    if recalled.get("notes"):
        raise SystemExit(f"a stage fell back, so the figures would mislead: {recalled['notes']}")


def measure(session: Session, bank: Bank, unrelated: list[str], samples: Samples) -> None:
    for question in bank.questions:
        started = time.perf_counter()
        recalled = session.call("mymem_recall", query=question.text, limit=10)
        samples["ms"].append(1000 * (time.perf_counter() - started))
        refuse_fallback(recalled)
        found = [memory.get("externalId") for memory in recalled["memories"]]
        for depth in (5, 10):
            samples[f"R@{depth}"].append(len(question.evidence.intersection(found[:depth])) / len(question.evidence))
        injected = session.call("hook.prompt-build", prompt=question.text)["memories"]
        samples["inject"].append(any(memory.get("externalId") in question.evidence for memory in injected))
        samples["injected"].append(len(injected))
    samples["quiet"] += [not session.call("hook.prompt-build", prompt=prompt)["memories"] for prompt in unrelated]
