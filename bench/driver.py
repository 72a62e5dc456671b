"""Drives the built binary from outside, as an agent would: `mymem import`, then `mymem rpc`."""

import argparse
import json
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from banks import UNRELATED, Bank, read_lines

Config = dict[str, Any]
BINARY = Path(__file__).parent.parent / "target" / "release" / "mymem"
MAX_MEMORY_CHARS = 32_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="a folder of *.jsonl banks")
    parser.add_argument("--mymem", type=Path, default=BINARY, help="the binary (default: the built one)")
    parser.add_argument("--config", type=read_config, default={}, help="a config file, as for models")
    parser.add_argument("--unrelated", type=Path, default=UNRELATED, help="prompts that need no memory, one a line")


def read_config(name: str) -> Config:
    try:
        config = json.loads("\n".join(read_lines(Path(name))))
    except json.JSONDecodeError as error:
        raise SystemExit(f"{name} is not JSON: {error}") from error
    if not isinstance(config, dict):
        raise SystemExit(f"{name} must hold a JSON object")
    return config


class Session:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.calls = 0
        self.replies: dict[int, Any] = {}

    def send(self, method: str, **args: Any) -> int:
        """Each call is in a conversation of its own, so that none is read as a follow-up."""
        return self.send_as(method, {"session": f"bench-{self.calls + 1}"}, args)

    def send_as(self, method: str, caller: dict[str, Any], args: dict[str, Any], render: bool = False) -> int:
        """With `render`, the result has the `text` that a model would get."""
        assert self.process.stdin
        self.calls += 1
        params = {"caller": {"agent": "main", **caller}, "args": args, "render": render}
        request = {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request) + "\n")
        self.process.stdin.flush()
        return self.calls

    def has_reply(self, number: int) -> bool:
        """Whether the reply to something sent has been read on the way to that of a later call."""
        return number in self.replies

    def call(self, method: str, **args: Any) -> Any:
        return self.wait(self.send(method, **args))

    def wait(self, number: int) -> Any:
        """The result of something sent."""
        assert self.process.stdout
        while number not in self.replies:
            line = self.process.stdout.readline()
            if not line:
                raise SystemExit("mymem exited during a call")
            reply = json.loads(line)
            if "error" in reply:
                raise SystemExit(f"a call failed: {reply['error']}")
            self.replies[reply["id"]] = reply["result"]
        return self.replies.pop(number)


class Home:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary = binary
        self.folder = folder

    def command(self, config: Config) -> list[str]:
        # A running process follows its config file, so each config has its own.
        text = json.dumps({"enableManagementTools": True, **config})
        path = self.folder / f"config-{zlib.crc32(text.encode()):x}.json"
        if not path.exists():
            path.write_text(text, "utf-8")
        return [str(self.binary), "--home", str(self.folder / "home"), "--config", str(path)]

    def run(self, config: Config, *arguments: str) -> None:
        subprocess.run([*self.command(config), *arguments], stdout=subprocess.DEVNULL, check=True)

    @contextmanager
    def session(self, config: Config) -> Iterator[Session]:
        command = [*self.command(config), "rpc"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
            yield Session(process)


@contextmanager
def empty_home(binary: Path) -> Iterator[Home]:
    if not binary.is_file():
        raise SystemExit(f"there is no binary at {binary}; run ./x build")
    with tempfile.TemporaryDirectory() as folder:
        yield Home(binary, Path(folder))


@contextmanager
def imported(binary: Path, bank: Bank, config: Config) -> Iterator[Home]:
    """A temporary home that holds the bank's memories."""
    with empty_home(binary) as home:
        lines = home.folder / "memories.jsonl"
        memories = ({**memory, "text": memory["text"][:MAX_MEMORY_CHARS]} for memory in bank.memories)
        lines.write_text("".join(json.dumps(memory) + "\n" for memory in memories), "utf-8")
        command = [*home.command(config), "import", str(lines)]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            raise SystemExit("mymem import failed")
        yield home
