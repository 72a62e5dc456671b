"""The baseline: plain SQLite full-text search, by BM25 with Porter's stemmer, over passages of every message."""

import sqlite3

from banks import Bank
from scoring import words_of

PASSAGE_CHARS = 600


class Fts5:
    def __init__(self, bank: Bank) -> None:
        texts: list[str] = [memory["text"] for memory in bank.memories]
        passages = (text[at : at + PASSAGE_CHARS] for text in texts for at in range(0, len(text), PASSAGE_CHARS))
        self.database = sqlite3.connect(":memory:")
        self.database.execute("CREATE VIRTUAL TABLE passages USING fts5(words, text UNINDEXED, tokenize = porter)")
        rows = ((" ".join(words_of(text)), text) for text in passages)
        self.database.executemany("INSERT INTO passages VALUES (?, ?)", rows)

    def search(self, query: str, limit: int) -> str:
        any_word = " OR ".join(f'"{word}"' for word in words_of(query)) or '""'
        statement = "SELECT text FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?"
        return "\n".join(text for (text,) in self.database.execute(statement, (any_word, limit)))
