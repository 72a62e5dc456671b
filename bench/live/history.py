"""A user's past conversations, as a data export of Claude, and prompts about them."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from banks import UNRELATED, read_prompts
from episodes import Talker
from speed.workload import YEARS


@dataclass(frozen=True)
class History:
    export: Path
    # Each message is one passage.
    texts: list[str]
    # A third ask about an earlier message, a third are new remarks on a known topic, and a third are unrelated.
    prompts: list[str]


def generate(folder: Path, messages: int, prompts: int) -> History:
    talker, span = Talker(messages), timedelta(days=365 * YEARS)
    first = datetime.now(UTC) - span
    texts: list[str] = []
    conversations = []
    while len(texts) < messages:
        began = first + span * len(texts) / messages
        said = [text for message, reply in talker.conversation() for text in (message, reply.split("\n")[0])]
        dated = [
            {
                "sender": ("human", "assistant")[place % 2],
                "text": text,
                "created_at": (began + timedelta(seconds=10 * place)).isoformat(),
            }
            for place, text in enumerate(said)
        ]
        conversations.append({"uuid": str(len(texts)), "created_at": began.isoformat(), "chat_messages": dated})
        texts += said
    folder.mkdir()
    export = folder / "conversations.json"
    export.write_text(json.dumps(conversations), "utf-8")
    unrelated = read_prompts(UNRELATED)

    def prompt(number: int) -> str:
        question = talker.writer.query(talker.random.choice(texts[::2]), number // 3)
        # The number keeps a repeated prompt from being answered by the cache of query vectors.
        return [question, next(talker.sentences()), f"{talker.random.choice(unrelated)} {number}"][number % 3]

    return History(export, texts, [prompt(number) for number in range(prompts)])
