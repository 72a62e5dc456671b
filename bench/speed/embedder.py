"""An OpenAI-compatible embedder on loopback that looks up a workload's vectors, and accounts for its own time."""

import base64
import json
import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import numpy as np

from .workload import Workload


@dataclass(frozen=True)
class Embedder:
    # Shared with the server's process: its port, the requests that it has answered, and the seconds that they took.
    gauges: Any

    @property
    def config(self) -> dict[str, Any]:
        address = f"http://127.0.0.1:{int(self.gauges[0])}/v1"
        return {"embedding": {"baseURL": address, "apiKey": "none", "model": "lookup", "batchSize": 256}}

    @property
    def requests(self) -> int:
        return int(self.gauges[1])

    @property
    def seconds(self) -> float:
        return float(self.gauges[2])


def serve(workload: Workload, gauges: Any) -> None:
    rows = {text: row for row, text in enumerate([*workload.texts(), *workload.queries, *workload.writes])}
    vectors = np.asarray(workload.vectors)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def parse_request(self) -> bool:
            self.started = time.perf_counter()
            return super().parse_request()

        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            encoded = (base64.b64encode(vectors[rows.get(text, 0)].tobytes()) for text in texts)
            items = b",".join(b'{"index":%d,"embedding":"%s"}' % item for item in enumerate(encoded))
            body = b'{"object":"list","data":[%s]}' % items
            head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n" % len(body)
            gauges[1] += 1
            gauges[2] += time.perf_counter() - self.started
            self.wfile.write(head + body)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    gauges[0] = server.server_port
    server.serve_forever()


@contextmanager
def embedder(workload: Workload) -> Iterator[Embedder]:
    context = multiprocessing.get_context("spawn")
    gauges = context.Array("d", 3)
    process = context.Process(target=serve, args=(Workload(workload.folder), gauges), daemon=True)
    process.start()
    try:
        while not gauges[0]:
            if not process.is_alive():
                raise SystemExit("the loopback embedder did not start")
            time.sleep(0.02)
        yield Embedder(gauges)
    finally:
        process.terminate()
