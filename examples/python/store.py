"""The `store` capability on SQLite. Several processes may share the file."""

import sqlite3
from types import SimpleNamespace

from wasmtime import component
from wasmtime.component import Variant

SCHEMA = """
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value, version INTEGER);
CREATE TABLE IF NOT EXISTS changes (sequence INTEGER PRIMARY KEY, key TEXT);
PRAGMA secure_delete = ON;
"""


class Record(SimpleNamespace, component.Record):
    """wasmtime tells the cases of a result apart by their classes, so a record must be of its own."""


class Records:
    """A `value` is a `str` or `bytes`, on both sides, and a `fault` is returned as a `Variant`."""

    def __init__(self, path: str) -> None:
        self.database = sqlite3.connect(path, isolation_level=None)
        self.database.executescript(SCHEMA)

    def get(self, keys: list[str]) -> list[Record | None]:
        return [next(iter(self._select("key = ?", key)), None) for key in keys]

    def scan(self, start: str, end: str, limit: int) -> list[Record]:
        return self._select("key >= ? AND key < ? ORDER BY key LIMIT ?", start, end, limit)

    def commit(self, expect: list[Record], writes: list[Record], _erase: bool) -> Variant | None:
        with self.database:
            self.database.execute("BEGIN IMMEDIATE")
            found = self.get([expected.key for expected in expect])
            if [entry.version if entry else 0 for entry in found] != [expected.version for expected in expect]:
                return Variant("conflict")
            for write in writes:
                version = self.database.execute("INSERT INTO changes (key) VALUES (?)", [write.key]).lastrowid
                if write.value is None:
                    self.database.execute("DELETE FROM records WHERE key = ?", [write.key])
                else:
                    self.database.execute("REPLACE INTO records VALUES (?, ?, ?)", [write.key, write.value, version])
        return None

    def changes(self, since: Record | None, limit: int) -> Record:
        """The feed is never trimmed or replaced, so only a new reader is told to restart."""
        if since is None:
            (latest,) = self.database.execute("SELECT ifnull(max(sequence), 0) FROM changes").fetchone()
            return Record(keys=[], next=Record(generation=1, sequence=latest), restart=True)
        query = "SELECT key FROM changes WHERE sequence > ? ORDER BY sequence LIMIT ?"
        keys = [key for (key,) in self.database.execute(query, [since.sequence, limit])]
        return Record(keys=keys, next=Record(generation=1, sequence=since.sequence + len(keys)), restart=False)

    def _select(self, condition: str, *values: str | int) -> list[Record]:
        rows = self.database.execute(f"SELECT key, value, version FROM records WHERE {condition}", values)
        return [Record(key=key, value=value, version=version) for key, value, version in rows]
