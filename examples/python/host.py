"""A host for mymem.wasm in Python. `python host.py COMPONENT STORE` answers one call for each line of its input.

It needs `pip install wasmtime`. docs/embedding.md has a session.
"""

import json
import re
import secrets
import sqlite3
import sys
import time
from collections.abc import Callable
from typing import Any

from store import Record, Records
from wasmtime import Config, Engine, Store
from wasmtime.component import Component, Linker, ListType, OptionType, RecordType, ValType, Variant

VERSION = "1.0.0"


class Memory:
    def __init__(self, component: str, records: Records) -> None:
        # These stay the same while a call is repeated.
        self.now = self.seed = 0
        capabilities: dict[str, dict[str, Callable[..., Any]]] = {
            "store": {name: getattr(records, name) for name in ("get", "scan", "commit", "changes")},
            "models": {
                "describe": lambda: Record(embedder=None, reranker=None, chat=None),
                "embed": no_model,
                "rerank": no_model,
                "chat": no_model,
            },
            "archive": {"locate": lambda: None} | dict.fromkeys(("fetch", "put", "discard", "names"), no_archive),
            "clock": {"now": lambda: self.now, "ticks": lambda: time.monotonic_ns() // 1000},
            "random": {"seed": lambda: self.seed},
            "log": {"write": lambda level, line: None if level == "debug" else print(line, file=sys.stderr)},
        }
        config = Config()
        config.cache = True
        engine = Engine(config)
        self.store, linker = Store(engine), Linker(engine)
        with linker.root() as root:
            for capability, functions in capabilities.items():
                with root.add_instance(f"mymem:memory/{capability}@{VERSION}") as interface:
                    for name, function in functions.items():
                        interface.add_func(name, as_import(function))
        self.instance = linker.instantiate(self.store, Component.from_file(engine, component))
        self.exports = self.instance.get_export_index(self.store, f"mymem:memory/memory@{VERSION}")
        self.call("open", "{}")

    def call(self, name: str, *arguments: Any) -> dict[str, Any]:
        """Calls an export by its name in the WIT, and repeats it for as long as it asks."""
        index = self.instance.get_export_index(self.store, name, self.exports)
        function = self.instance.get_func(self.store, index) if index else None
        if function is None:
            raise LookupError(f"the component has no export {name}")
        kinds = [kind for _, kind in function.type(self.store).params]
        values = [from_json(kind, argument) for kind, argument in zip(kinds, arguments, strict=True)]
        self.now, self.seed = time.time_ns() // 1_000_000, secrets.randbits(64)
        while isinstance(result := function(self.store, *values), Variant):
            if result.tag != "again":
                return {"fault": result.tag, "message": result.payload}
        return {"result": {} if result is None else result}


def no_model(*_: object) -> Variant:
    return Variant("unavailable", "this host has no models")


def no_archive(*_: object) -> Variant:
    return Variant("unavailable", "this host has no archive")


def as_import(function: Callable[..., Any]) -> Callable[..., Any]:
    """Drops wasmtime's first argument, and turns a failure of the database into a fault, not a trap."""

    def imported(_store: object, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except sqlite3.Error as error:
            return Variant("storage", str(error))

    return imported


def camel_case(name: str) -> str:
    return re.sub("-(.)", lambda match: match[1].upper(), name)


def from_json(kind: ValType, value: Any) -> Any:
    """A record is an object that has every field, under its name in the WIT."""
    if isinstance(kind, OptionType):
        return None if value is None else from_json(kind.payload, value)
    if isinstance(kind, ListType):
        return [from_json(kind.element, item) for item in value or []]
    if isinstance(kind, RecordType):
        return Record(**{name: from_json(field, value.get(camel_case(name))) for name, field in kind.fields})
    return value


def to_json(record: object) -> dict[str, Any]:
    return {camel_case(name): value for name, value in vars(record).items() if value is not None}


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("usage: python host.py COMPONENT STORE")
    memory = Memory(sys.argv[1], Records(sys.argv[2]))
    for line in filter(bytes.strip, sys.stdin.buffer):
        print(json.dumps(memory.call(*json.loads(line)), default=to_json), flush=True)


if __name__ == "__main__":
    main()
