"""Scores on disk, so that no text goes through a large model twice, even after a kill."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from asrlm.core.notes import note
from asrlm.models.pretrained.chunks import Chunk

FOLDER_VARIABLE = "ASRLM_CACHE"
FILE_NAME = "scores-2.sqlite"  # raise the number when the format changes, or a score is corrected


class ScoreCache:
    """A cache that cannot be used gives a note, and the scores are computed."""

    def __init__(self, model: str) -> None:
        """`model` describes all that a chunk's score depends on."""
        self._model = model
        self._path = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("asrlm"), FILE_NAME)
        self._usable = True

    def load(self, chunks: Iterable[Chunk]) -> dict[Chunk, float]:
        found = {}
        with self._database() as database:
            for chunk in chunks:
                query = "SELECT score FROM scores WHERE key = ?"
                for (score,) in database.execute(query, [self._key(chunk)]):
                    found[chunk] = score
        return found

    def save(self, scores: Mapping[Chunk, float]) -> None:
        rows = [(self._key(chunk), score) for chunk, score in scores.items()]
        with self._database() as database:
            database.executemany("INSERT OR IGNORE INTO scores VALUES (?, ?)", rows)

    def _key(self, chunk: Chunk) -> bytes:
        return hashlib.sha256(repr((self._model, *chunk)).encode()).digest()[:16]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(self._connect()) as database:
            try:
                with database:
                    yield database
            except sqlite3.Error as error:
                self._give_up(error)

    def _connect(self) -> sqlite3.Connection:
        try:
            if self._usable:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(self._path if self._usable else ":memory:", timeout=60)
            database.execute(
                "CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, score REAL NOT NULL) "
                "WITHOUT ROWID"
            )
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
            return self._connect()
        return database

    def _give_up(self, error: Exception) -> None:
        self._usable = False
        note(
            f"{self._path}: scores are not cached ({error}). "
            f"Delete the file, or set {FOLDER_VARIABLE} to a folder that you may write to."
        )
