"""Measures which facts MyMem draws from 60 conversations: with your chat model, recorded replies, or no model.

  found    share of the expected facts and standing instructions that some memory holds
  clean    share of the conversations that leave nothing that they should not
  retired  share of the known facts that a conversation makes untrue, and that are then no longer current
  spared   share of the other known facts that stay current

Each conversation has an empty store and one call to the model.
"""

import argparse
import json
import statistics
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from banks import DATA, Bank, read_lines
from driver import BINARY, Config, Session, imported, read_config
from recorded_chat import RecordedChat

Row = dict[str, Any]
CONVERSATIONS = DATA / "capture" / "conversations.jsonl"
REPLIES = DATA / "capture" / "replies.jsonl"
KNOWN_AT = "2025-02-20T10:00:00Z"
SAID_AT = "2025-03-04T10:{minute:02}:00Z"
MIN_RECORDED = 0.95
COUNTS = ["chat calls", "chat failures", "dropped: no supporting quote", "chat input tokens", "chat output tokens"]


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in read_lines(path) if line.strip()]


def memories(session: Session, state: str) -> list[Row]:
    listed: list[Row] = session.call("mymem_list", state=state, limit=100)["memories"]
    return listed


def meets(memory: Row, check: list[str]) -> bool:
    """A check lists words that one memory must all have. A bar separates alternatives."""
    words = f"{memory['summary']}\n{memory['content']}".lower()
    return all(any(word in words for word in alternatives.lower().split("|")) for alternatives in check)


def play(session: Session, conversation: Row) -> None:
    messages = [
        {**message, "id": str(minute), "at": SAID_AT.format(minute=minute)}
        for minute, message in enumerate(conversation["messages"])
    ]
    caller = {"session": "capture", "zone": "UTC"}
    session.wait(session.send_as("hook.turn-end", caller, {"messages": messages, "success": True}))
    session.call("maintain")


def judge(conversation: Row, known_ids: list[str], kept: list[Row]) -> list[tuple[str, bool, object]]:
    """Each check's figure, whether it passed, and what it was about."""
    new = [memory for memory in kept if memory["id"] not in known_ids]
    standing = [memory for memory in new if memory["standing"]]
    wanted = [(check, new) for check in conversation.get("facts", [])]
    wanted += [(check, standing) for check in conversation.get("instructions", [])]
    junk = [it for it in new if not wanted or any(meets(it, check) for check in conversation.get("absent", []))]
    results: list[tuple[str, bool, object]] = [("clean", not junk, [memory["content"] for memory in junk])]
    results += [("found", any(meets(memory, check) for memory in among), check) for check, among in wanted]
    for index, known in enumerate(conversation.get("known", [])):
        if index in conversation.get("retired", []):
            results.append(("retired", all(memory["id"] != known_ids[index] for memory in kept), known["text"]))
        else:
            # A version that only adds detail stands for it.
            stays = any(known_ids[index] in (it["id"], it.get("supersedes")) and holds(it, known) for it in kept)
            results.append(("spared", stays, known["text"]))
    return results


def holds(memory: Row, known: Row) -> bool:
    """Whether a memory has most of the character pairs of a known fact."""
    pairs = {known["text"][start : start + 2] for start in range(len(known["text"]) - 1)}
    return statistics.fmean(pair in memory["content"] for pair in pairs) >= 0.8


def run(binary: Path, config: Config, chat: RecordedChat | None) -> dict[str, float]:
    scores: dict[str, list[bool]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for conversation in read_rows(CONVERSATIONS):
        known = [{**it, "id": f"k{index}", "at": KNOWN_AT} for index, it in enumerate(conversation.get("known", []))]
        with imported(binary, Bank(known, []), config) as home, home.session(config) as session:
            by_name = {memory["externalId"]: memory["id"] for memory in memories(session, "current")}
            known_ids = [by_name[memory["id"]] for memory in known]
            if chat:
                chat.expect(conversation["id"], known_ids)
            play(session, conversation)
            kept = memories(session, "current") + memories(session, "expired")
            activity = session.call("mymem_stats")["activity"]
        counts.update({name: int(activity.get(name, 0)) for name in COUNTS})
        for figure, passed, subject in judge(conversation, known_ids, kept):
            scores[figure].append(passed)
            if not passed:
                print(f"{conversation['id']}: not {figure}: {subject}", file=sys.stderr)
    for figure, passes in sorted(scores.items()):
        print(f"{figure:8} {statistics.fmean(passes):.3f} ({sum(passes)} of {len(passes)})")
    print(", ".join(f"{name}: {counts[name]}" for name in COUNTS))
    if config.get("llm") and not counts["chat calls"]:
        raise SystemExit("the chat model never answered, so these are the classifier's figures; see `mymem doctor`")
    return {figure: statistics.fmean(passes) for figure, passes in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mymem", type=Path, default=BINARY, help="the binary (default: the built one)")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--config", type=read_config, default={}, help="a config file whose `llm` is measured")
    source.add_argument("--recorded", action="store_true", help="replay the model-written replies, as a test")
    parser.add_argument("--prompts", type=Path, help="with --recorded, write each request of MyMem's to this file")
    options = parser.parse_args()
    # Only the models are taken, since the rest of a config may name the user's real store or backups.
    config = {key: value for key, value in options.config.items() if key in ("llm", "embedding", "capture")}
    config["capture"] = {**config.get("capture", {}), "rulesAfterMinutes": 0}
    # Scenes and cold storage would call the model too.
    config |= {"learningMemory": {"enabled": False}, "coldStorage": {"enabled": False}}
    with ExitStack() as stack:
        chat = None
        if options.recorded:
            chat = stack.enter_context(RecordedChat({row["id"]: row["reply"] for row in read_rows(REPLIES)}))
            config["llm"] = {"model": "recorded", "baseURL": chat.url}
        figures = run(options.mymem, config, chat)
    if chat and options.prompts:
        options.prompts.write_text("".join(json.dumps(it, ensure_ascii=False) + "\n" for it in chat.requests), "utf-8")
    if chat and min(figures.values()) < MIN_RECORDED:
        raise SystemExit(f"with the recorded replies, every figure should reach {MIN_RECORDED}")


if __name__ == "__main__":
    main()
