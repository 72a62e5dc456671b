"""Search alone, with no model's time, beside the fastest peer, and with no vectors beside FTS5."""

from pathlib import Path

from driver import Home
from speed import workload
from speed.embedder import embedder
from speed.measure import WARM_UP, Figures, milliseconds, percentile, say
from speed.mymem import Subject
from speed.peers import Sqlite, measure_peers
from speed.workload import TOP, Workload

DIMENSIONS = 1024


def keywords_alone(binary: Path, work: Workload) -> Figures:
    folder = work.folder / "keywords"
    folder.mkdir()
    home, peer = Home(binary, folder), Sqlite(work.folder / "sqlite")
    home.run({}, "import", str(work.lines))
    with home.session({}) as session:

        def own(query: str) -> float:
            return milliseconds(lambda: session.call("mymem_recall", query=query, limit=TOP))

        def other(query: str) -> float:
            return milliseconds(lambda: peer.texts(peer.by_words(query)[:TOP]))

        for query in work.queries[:WARM_UP]:
            own(query)
            other(query)
        session.call("maintain")
        times = [list(map(search, work.queries[WARM_UP:])) for search in (own, other)]
    return {"keywords": percentile(times[0], 95), "fts5": percentile(times[1], 95)}


def measure(binary: Path, folder: Path, size: int) -> Figures:
    say(f"generating {size:,} memories")
    work = workload.generate(folder, size, DIMENSIONS)
    peer = min(figures["p95"] for figures in measure_peers(work).values())
    say("MyMem")
    with embedder(work) as lookup:
        subject = Subject(Home(binary, folder), work, lookup)
        subject.build()
        own = subject.serve()["p95"]
    return {"hybrid": own, "peer": peer} | keywords_alone(binary, work)
