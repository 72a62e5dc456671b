"""Measures a prompt, a turn's write and a hard forget in stores with few and with many passages of conversation.

`import.messages` fills each store. A new `mymem rpc` server with default settings and no model is then measured.
"""

import argparse
import itertools
import random
import statistics
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from banks import UNRELATED, read_prompts
from driver import BINARY, Session, empty_home
from speed.measure import WARM_UP, disk_megabytes, milliseconds, peak_megabytes, percentile
from speed.workload import YEARS, Writer

TURNS_PER_CONVERSATION = 10
PARAGRAPHS_PER_REPLY = 3
PASSAGES_PER_CONVERSATION = TURNS_PER_CONVERSATION * (1 + PARAGRAPHS_PER_REPLY)
# Two such paragraphs do not fit in one passage.
PARAGRAPH_CHARS = 450
MEASURED_TURNS = 300
FORGETS = 5

Turn = tuple[str, str]
"""The user's message and the reply."""


class Talker:
    """Makes up conversations, each on one topic."""

    def __init__(self, passages: int) -> None:
        self.topics = int(passages**0.5)
        self.random = random.Random(passages)
        self.writer = Writer(np.random.default_rng(passages), self.topics)

    def sentences(self) -> Iterator[str]:
        topic = self.random.randrange(self.topics)
        while True:
            yield from self.writer.texts(np.full(50, topic))

    def conversation(self) -> list[Turn]:
        sentences = self.sentences()

        def paragraph() -> str:
            text = " ".join(itertools.islice(sentences, 6))
            return text[:PARAGRAPH_CHARS].rpartition(" ")[0].rstrip(".") + "."

        def reply() -> str:
            return "\n\n".join(paragraph() for _ in range(PARAGRAPHS_PER_REPLY))

        return [(next(sentences), reply()) for _ in range(TURNS_PER_CONVERSATION)]


def call(session: Session, conversation: str, method: str, **args: Any) -> Any:
    return session.wait(session.send_as(method, {"session": conversation}, args))


def messages_of(turn: Turn, at: datetime) -> list[dict[str, str]]:
    said, reply = turn
    return [
        {"role": "user", "text": said, "at": at.isoformat()},
        {"role": "assistant", "text": reply, "at": (at + timedelta(seconds=1)).isoformat()},
    ]


def fill(session: Session, talker: Talker, passages: int) -> tuple[list[str], float]:
    """Gives one user's message of each conversation, to ask about, and the seconds that MyMem took."""
    count = passages // PASSAGES_PER_CONVERSATION
    span = timedelta(days=365 * YEARS)
    first = datetime.now(UTC) - span
    said, taken = [], 0.0
    for number in range(count):
        turns, began = talker.conversation(), first + span * number / count
        dated = (messages_of(turn, began + timedelta(minutes=minute)) for minute, turn in enumerate(turns))
        messages = list(itertools.chain.from_iterable(dated))
        taken += milliseconds(partial(call, session, f"past-{number}", "import.messages", messages=messages))
        said.append(talker.random.choice(turns)[0])
    taken += milliseconds(partial(session.call, "maintain"))
    return said, taken / 1000


def converse(session: Session, talker: Talker, said: list[str]) -> tuple[list[float], list[float], float]:
    """Gives the times of the prompts and of the turns' ends, and the share of questions that got memories."""
    unrelated = read_prompts(UNRELATED)
    prompts, writes, answered = [], [], []
    for number in range(WARM_UP + MEASURED_TURNS):
        conversation, place = divmod(number, TURNS_PER_CONVERSATION)
        if place == 0:
            turns = talker.conversation()
        remark, reply = turns[place]
        question = talker.writer.query(talker.random.choice(said), number // 3)
        prompt = [question, remark, talker.random.choice(unrelated)][number % 3]
        hook = partial(call, session, f"live-{conversation}")
        started = time.perf_counter()
        injection = hook("hook.prompt-build", prompt=prompt)
        prompts.append(1000 * (time.perf_counter() - started))
        if prompt == question:
            answered.append(bool(injection["memories"]))
        messages = messages_of((prompt, reply), datetime.now(UTC))
        writes.append(milliseconds(partial(hook, "hook.turn-end", messages=messages, success=True)))
        if place == TURNS_PER_CONVERSATION - 1:
            hook("hook.reset", reason="new")
    return prompts[WARM_UP:], writes[WARM_UP:], statistics.fmean(answered)


def erase(session: Session, number: int) -> float:
    """The milliseconds that it takes to erase a fact which the user stated and the assistant repeated."""
    name = f"Quorvane{chr(ord('a') + number)}"
    fact = f"The key to the boathouse is with {name}"
    messages = messages_of((fact, f"Understood: {fact}."), datetime.now(UTC))
    call(session, f"erased-{number}", "hook.turn-end", messages=messages)
    memory = session.call("mymem_store", text=fact)["id"]
    taken = milliseconds(partial(session.call, "mymem_forget", memoryId=memory, hard=True))
    if any(name in found["summary"] for found in session.call("mymem_recall", query=fact)["memories"]):
        raise SystemExit("an erased fact is still recalled")
    return taken


def row(binary: Path, wanted: int) -> list[str]:
    talker = Talker(wanted)
    with empty_home(binary) as home:
        with home.session({}) as session:
            said, import_seconds = fill(session, talker, wanted)
            passages = session.call("mymem_stats")["activity"]["passages"]
        disk = disk_megabytes(home.folder)
        with home.session({}) as session:
            start = milliseconds(partial(session.call, "hook.prompt-build", prompt=said[0]))
            prompts, writes, answered = converse(session, talker, said)
            # The turns leave no pause, so only now can the background fill the cache.
            session.call("maintain")
            cached, _, _ = converse(session, talker, said)
            memory = peak_megabytes(session.process.pid)
            forget = statistics.median(erase(session, number) for number in range(FORGETS))
    if not answered:
        raise SystemExit("no question got memories, so the figures would mislead")
    latencies = [f"{percentile(times, 50):.1f}, {percentile(times, 95):.1f}" for times in (prompts, cached, writes)]
    others = [forget, start, passages / import_seconds, memory, disk]
    return [f"{passages:,}", *latencies, f"{answered:.2f}", *(f"{figure:,.0f}" for figure in others)]


def size(text: str) -> int:
    if int(text) < PASSAGES_PER_CONVERSATION:
        raise argparse.ArgumentTypeError(f"a store needs at least {PASSAGES_PER_CONVERSATION} passages")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=size, default=[2000, 200_000], metavar="PASSAGES")
    parser.add_argument("--mymem", type=Path, default=BINARY, help="the binary (default: the built one)")
    arguments = parser.parse_args()
    latencies = ["Prompt ms at start: p50, p95", "With a full cache", "Turn ms: p50, p95"]
    columns = ["Passages", *latencies, "Injected", "Erase ms", "Start ms", "Imports/s", "Memory MB", "Disk MB"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for passages in arguments.sizes:
        print(f"| {' | '.join(row(arguments.mymem, passages))} |", flush=True)


if __name__ == "__main__":
    main()
