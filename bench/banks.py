"""Memory banks: JSON Lines files of `memory` lines, and `query` lines that list their evidence."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"
UNRELATED = DATA / "unrelated-prompts.txt"


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    answer: str
    """The answer's words, if the bank has them."""
    stale: frozenset[str]
    """The memories that state what the evidence has replaced."""


@dataclass(frozen=True)
class Bank:
    memories: list[dict[str, Any]]
    questions: list[Question]


def read_lines(path: Path) -> list[str]:
    try:
        return path.read_text("utf-8").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise SystemExit(f"cannot read {path}: {error}") from error


def read_prompts(path: Path) -> list[str]:
    prompts = [line for line in read_lines(path) if line.strip()]
    if not prompts:
        raise SystemExit(f"{path} holds no prompts")
    return prompts


def read_question(row: dict[str, Any]) -> Question:
    # The answer to such a question is advice, whose words the evidence does not have.
    is_advice = row.get("kind") == "preference-following"
    return Question(
        text=row["text"],
        evidence=frozenset(map(str, [row["likely"]] if "likely" in row else row["evidence"])),
        answer="" if is_advice else str(row.get("answer", "")),
        stale=frozenset(map(str, row.get("stale", []))) - frozenset(map(str, row.get("changes", []))),
    )


def read_bank(path: Path) -> Bank:
    bank = Bank([], [])
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise SystemExit(f"{path}:{number}: not JSON: {error}") from error
        match row:
            case {"type": "query", "text": str(), "evidence": [_, *_]}:
                bank.questions.append(read_question(row))
            case {"type": "query", "text": str(), "evidence": []}:
                pass  # A question that has no answer cannot be scored.
            case {"type": "memory", "text": str(), "id": _}:
                bank.memories.append(row)
            case _:
                wanted = "a memory with `id` and `text`, or a query with `text` and `evidence`"
                raise SystemExit(f"{path}:{number}: expected {wanted}")
    named = {name for question in bank.questions for name in question.evidence | question.stale}
    if unknown := named - {str(memory["id"]) for memory in bank.memories}:
        raise SystemExit(f"{path}: a query names {min(unknown)}, which is no memory of this bank")
    return bank


def read_folder(folder: Path) -> list[Bank]:
    banks = [read_bank(path) for path in sorted(folder.glob("*.jsonl"))]
    if not any(bank.questions for bank in banks):
        raise SystemExit(f"{folder} holds no *.jsonl bank with a query")
    return banks
