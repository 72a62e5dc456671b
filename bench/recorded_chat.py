"""An OpenAI-compatible chat service on loopback, which gives recorded replies."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any, Self


class RecordedChat:
    """A store gives its memories new ids, so the records call the known ones 0000000000000001 and so on."""

    def __init__(self, replies: dict[str, str]) -> None:
        self.replies = replies
        self.requests: list[dict[str, Any]] = []
        self.conversation = ""
        self.aliases: dict[str, str] = {}
        self.server = HTTPServer(("127.0.0.1", 0), handler_for(self))
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()
        self.server.server_close()

    def expect(self, conversation: str, known_ids: list[str]) -> None:
        self.conversation = conversation
        self.aliases = {real: f"{number:016x}" for number, real in enumerate(known_ids, 1)}

    def answer(self, request: str) -> str:
        reply = self.replies.get(self.conversation, "No reply is recorded.")
        for real, alias in self.aliases.items():
            request = request.replace(real, alias)
            reply = reply.replace(alias, real)
        self.requests.append({"id": self.conversation, "messages": json.loads(request)["messages"]})
        return reply


def handler_for(chat: RecordedChat) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            reply = chat.answer(self.rfile.read(int(self.headers["Content-Length"])).decode())
            choice = {"index": 0, "message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
            body = json.dumps({"object": "chat.completion", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Keeps the figures free of a line for each request."""

    return Handler
