"""MyMem's figures, taken from outside: through `mymem import`, `mymem rpc` and `mymem recall`."""

import itertools
import json
import shutil
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driver import Config, Home, Session

from .embedder import Embedder
from .measure import WARM_UP, Figures, disk_megabytes, milliseconds, peak_megabytes, percentile
from .peers import match_expression
from .workload import TOP, Workload

# The host keeps the vectors of its last 128 queries.
PRIMED_AT_ONCE = 100
ONE_SHOTS = 15
# The pause between recalls beside other work, and the most memories that the other work imports.
PAUSE_SECONDS = 0.02
BUSY_IMPORT = 20_000


@dataclass(frozen=True)
class Subject:
    home: Home
    workload: Workload
    embedder: Embedder

    def measure(self, native: Path) -> Figures:
        """The phases that change the store come last."""
        reading = [self.serve, self.agreement, self.one_shot, lambda: self.sandbox(native)]
        phases = [self.build, *reading, self.write, self.busy, self.hanging]
        return {name: value for phase in phases for name, value in phase().items()}

    def without_model_time(self, work: Callable[[], object]) -> float:
        before = self.embedder.seconds
        return milliseconds(work) - 1000 * (self.embedder.seconds - before)

    def run(self, *arguments: str, config: Config | None = None) -> None:
        self.home.run(self.embedder.config if config is None else config, *arguments)

    def primed(self, session: Session, numbers: range) -> Iterator[str]:
        """Queries whose vectors the host already has, as it does when OpenClaw announces a message before its turn."""
        for start in range(0, len(numbers), PRIMED_AT_ONCE):
            queries = [self.workload.queries[number] for number in numbers[start : start + PRIMED_AT_ONCE]]
            for query in queries:
                session.call("hook.message", text=query)
                time.sleep(0.002)
            time.sleep(0.1)
            yield from queries

    def recall(self, session: Session, query: str) -> None:
        recalled = session.call("mymem_recall", query=query, limit=TOP)
        if recalled["notes"] or len(recalled["memories"]) < TOP:
            raise SystemExit(f"a recall fell short, so the figures would mislead: {recalled['notes']}")

    def timed_recall(self, session: Session, query: str) -> float:
        return self.without_model_time(lambda: self.recall(session, query))

    def settle(self, session: Session) -> None:
        """Brings a new process to the state in which it spends its day."""
        for query in self.primed(session, range(WARM_UP)):
            self.recall(session, query)
        session.call("maintain")

    def build(self) -> Figures:
        # The first start on a machine compiles the component.
        self.run("stats")
        seconds = self.without_model_time(lambda: self.run("import", str(self.workload.lines))) / 1000
        return {"import": seconds, "disk": disk_megabytes(self.home.folder / "home")}

    def serve(self) -> Figures:
        started = time.perf_counter()
        with self.home.session(self.embedder.config) as session:
            self.recall(session, self.workload.queries[0])
            start = 1000 * (time.perf_counter() - started)
            self.settle(session)
            numbers = range(WARM_UP, len(self.workload.queries))
            times = [self.timed_recall(session, query) for query in self.primed(session, numbers)]
            memory = peak_megabytes(session.process.pid)
        return {"start": start, "p50": percentile(times, 50), "p95": percentile(times, 95), "memory": memory}

    def agreement(self) -> Figures:
        """With the other stages off, `explain` lists what the vector search found. Two signals give their order."""
        with self.home.session(self.embedder.config) as session:
            stages = [stage["name"] for stage in session.call("mymem_explain", query="stages")["stages"]]
        off = [stage for stage in stages if stage not in ("vector", "budget")]
        with self.home.session({**self.embedder.config, "retrieval": {"disabledStages": off}}) as session:
            found = []
            for query in self.workload.queries:
                hits = session.call("mymem_explain", query=query, limit=50)["memories"]
                hits.sort(key=lambda hit: -sum(hit["signals"].get(f"vector.{part}", 0) for part in ("plain", "beyond")))
                found.append([int(hit["externalId"]) for hit in hits])
        return {"agreement": self.workload.agreement(found)}

    def one_shot(self) -> Figures:
        queries = self.workload.queries[:ONE_SHOTS]
        times = [self.without_model_time(lambda: self.run("recall", query)) for query in queries]  # noqa: B023
        figures = {"one_shot": statistics.median(times)}
        if shutil.which("sqlite3"):
            database = self.workload.folder / "sqlite" / "memories.db"

            def peer(query: str) -> float:
                sql = f"SELECT text FROM texts WHERE texts MATCH '{match_expression(query)}' ORDER BY rank LIMIT 5"
                return milliseconds(lambda: subprocess.run(["sqlite3", database, sql], capture_output=True, check=True))

            figures["one_shot_sqlite3"] = statistics.median(map(peer, queries))
        return figures

    def sandbox(self, program: Path) -> Figures:
        """The time that `explain` accounts for, in wasmtime and in guest/examples/native.rs, on the same records."""
        if self.workload.size > 100_000:
            return {}
        import apsw

        numbers = range(WARM_UP, WARM_UP + PRIMED_AT_ONCE)
        database = apsw.Connection(str(self.home.folder / "home" / "memory.db"), apsw.SQLITE_OPEN_READONLY)
        with (
            self.home.session(self.embedder.config) as session,
            subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as native,
        ):
            assert native.stdin and native.stdout
            records: Any = database.execute("SELECT key, value FROM records")
            for key, value in records:
                form, content = ("text", value.encode()) if isinstance(value, str) else ("bytes", value)
                native.stdin.write(f"{form} {len(content)} {key}\n".encode() + content)
            self.settle(session)
            inside, outside = [], []
            # They take turns, so that both meet the same noise.
            for number, query in zip(numbers, self.primed(session, numbers), strict=True):
                vector = self.workload.query_vector(number).tobytes()
                native.stdin.write(f"query {len(vector)} {query}\n".encode() + vector)
                native.stdin.flush()
                outside.append(float(native.stdout.readline()))
                stages = session.call("mymem_explain", query=query)["stages"]
                inside.append(sum(stage["micros"] for stage in stages if stage["name"] != "budget"))
        return {"wasm": statistics.median(inside) / 1000, "native": statistics.median(outside) / 1000}

    def write(self) -> Figures:
        texts, ids = self.workload.writes, list[str]()
        half = len(texts) // 2
        with self.home.session(self.embedder.config) as session:
            self.settle(session)

            def store(text: str) -> float:
                time.sleep(0.005)
                return self.without_model_time(lambda: ids.append(session.call("mymem_store", text=text)["id"]))

            def update(known: str, text: str) -> float:
                time.sleep(0.005)
                return self.without_model_time(lambda: session.call("mymem_update", memoryId=known, text=text))

            stores = list(map(store, texts[:half]))
            updates = list(map(update, dict.fromkeys(ids), texts[half:]))
        return {"write": statistics.median(stores), "update": statistics.median(updates)}

    def paced(self, session: Session) -> Callable[[Callable[[int], bool]], float]:
        """Gives a way to take the p95 of recalls with pauses, for as long as a condition on their count holds."""
        self.settle(session)
        queries = itertools.cycle(list(self.primed(session, range(WARM_UP, WARM_UP + PRIMED_AT_ONCE))))

        def during(goes_on: Callable[[int], bool]) -> float:
            times: list[float] = []
            while not times or goes_on(len(times)):
                time.sleep(PAUSE_SECONDS)
                times.append(milliseconds(lambda: self.recall(session, next(queries))))
            return percentile(times, 95)

        return during

    def busy(self) -> Figures:
        """Recalls in a running server, while other work goes on in the same scope."""
        more, config = self.workload.folder / "more.jsonl", self.embedder.config
        with self.workload.lines.open(encoding="utf-8") as lines:
            again = ({**json.loads(line), "session": "again"} for line in itertools.islice(lines, BUSY_IMPORT))
            more.write_text("".join(json.dumps(memory) + "\n" for memory in again), "utf-8")
        with self.home.session(config) as session:
            during = self.paced(session)
            figures = {"idle": during(lambda count: count < PRIMED_AT_ONCE)}
            with subprocess.Popen([*self.home.command(config), "import", more], stdout=subprocess.DEVNULL) as other:
                figures["importing"] = during(lambda _: other.poll() is None)
            # With no embedder in its config, this import leaves the vectors for the server to make.
            more.write_text(more.read_text("utf-8").replace('"session": "again"', '"session": "later"'), "utf-8")
            self.run("import", str(more), config={})
            asked = session.send("maintain")
            figures["maintaining"] = during(lambda _: not session.has_reply(asked))
        return figures

    def hanging(self) -> Figures:
        with socket.socket() as silent:
            silent.bind(("127.0.0.1", 0))
            chat = {"baseURL": f"http://127.0.0.1:{silent.getsockname()[1]}/v1", "apiKey": "none", "model": "silent"}
            with self.home.session({**self.embedder.config, "llm": chat}) as session:
                during = self.paced(session)
                # Until now it refused, or settling would have waited for each job that the earlier phases left.
                silent.listen()
                said = [{"role": "user", "text": "I keep bees on the roof."}, {"role": "assistant", "text": "Noted."}]
                session.call("hook.reset", reason="new", messages=said)
                silent.settimeout(30)
                with silent.accept()[0]:
                    return {"hanging": during(lambda count: count < PRIMED_AT_ONCE)}
