"""Plays a bank's conversations through the hooks, as OpenClaw would deliver them."""

import itertools
from collections.abc import Iterator
from typing import Any

from banks import Bank
from driver import Session

Row = dict[str, Any]
GROUP = {"chat": "group", "channel": "telegram", "chatId": "-100", "owner": False}
# MemoryBank puts a user's line and the reply in one memory, with this between them.
REPLY_MARK = "\n助手："


def text_of(memory: Row) -> str:
    text: str = memory["text"]
    return text.removeprefix(f"{memory.get('speaker')}: ")


def messages_of(memory: Row) -> Iterator[Row]:
    said, _, reply = text_of(memory).partition(REPLY_MARK)
    said = said.removeprefix(f"{memory.get('speaker')}：")
    yield {"role": memory.get("role", "user"), "text": said, "at": memory.get("at"), "id": str(memory["id"])}
    if reply:
        yield {"role": "assistant", "text": reply, "at": memory.get("at"), "id": f"{memory['id']}r"}


def first_speaker(bank: Bank) -> Row:
    """The caller who asks the questions. A bank with several speakers and no roles is a group chat."""
    first = bank.memories[0]
    is_group = "role" not in first and len({memory.get("speaker") for memory in bank.memories}) > 1
    return {**GROUP, "sender": first.get("speaker")} if is_group else {}


def play(session: Session, bank: Bank) -> None:
    """Sends each conversation turn by turn, ends it as /new does, and lets the background work finish."""
    asker = first_speaker(bank)
    for name, memories in itertools.groupby(bank.memories, lambda memory: memory.get("session", memory["id"])):
        turns: list[tuple[Row, list[Row]]] = []
        for memory in memories:
            speaker = {**asker, "sender": memory.get("speaker")} if asker else {}
            for message in messages_of(memory):
                if message["role"] == "user" or not turns:
                    turns.append(({**speaker, "session": str(name)}, []))
                turns[-1][1].append(message)
        for caller, messages in turns:
            session.wait(session.send_as("hook.turn-end", caller, {"messages": messages, "success": True}))
        last_caller, _ = turns[-1]
        session.wait(session.send_as("hook.reset", last_caller, {"reason": "new", "messages": []}))
    session.call("maintain")
