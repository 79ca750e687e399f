"""The results store: one SQLite file. docs/results.md describes its format."""

import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any, Self

import msgspec

from harness.errors import InputError
from harness.running.records import Fixture, Result

FILE_NAME = "results.sqlite"
FORMAT_VERSION = 1
_APPLICATION_ID = 0x52475254  # "RGRT"

_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (run INTEGER PRIMARY KEY, provenance TEXT NOT NULL);
CREATE TABLE fixtures (
    run INTEGER NOT NULL REFERENCES runs, position INTEGER NOT NULL,
    key TEXT NOT NULL, game TEXT, learner TEXT, label TEXT, learner_params TEXT,
    adversary TEXT, adversary_label TEXT, adversary_params TEXT, settings TEXT,
    dimension INTEGER, horizon INTEGER, seed INTEGER, repetition INTEGER, hindsight INTEGER,
    data_hash TEXT, PRIMARY KEY (run, position)
);
CREATE TABLE results (
    key TEXT PRIMARY KEY, status TEXT NOT NULL, reason TEXT, loss REAL, regret REAL, seconds REAL,
    max_regret REAL, gap REAL, minimax REAL, bound REAL, bound_broken INTEGER,
    adaptive_regret REAL, rounds INTEGER, notes TEXT, host TEXT,
    measures BLOB, curve BLOB, trace BLOB
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_FIXTURE_COLUMNS = [column.name for column in fields(Fixture)]
_RESULT_COLUMNS = [column.name for column in fields(Result)]
_PACKED = ("measures", "curve")


class Store:
    """A run lists its fixtures. Results are kept by key, so that runs share them."""

    def __init__(self, folder: Path, create: bool = False) -> None:
        self.path = folder / FILE_NAME
        if not create and not self.path.is_file():
            raise InputError(f"{folder} holds no results: it has no {FILE_NAME}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.path)
            self._check_format()
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot open the results store {self.path}: {error}") from None

    def _check_format(self) -> None:
        if not self._value("SELECT count(*) FROM sqlite_master"):
            self._db.executescript(_SCHEMA)
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.path} is another program's database")
        if (version := self._value("PRAGMA user_version")) > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format {version}, and this version reads up to "
                f"{FORMAT_VERSION}; upgrade regret-harness"
            )

    def _value(self, query: str, *arguments: Any) -> Any:
        row = self._db.execute(query, arguments).fetchone()
        return row and row[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def begin_run(self, provenance: dict[str, Any], fixtures: Iterable[Fixture]) -> None:
        with self._db:
            described = msgspec.json.encode(provenance).decode()
            run = self._db.execute("INSERT INTO runs VALUES (NULL, ?)", (described,)).lastrowid
            rows = ((run, position, *astuple(f)) for position, f in enumerate(fixtures))
            self._insert("fixtures", ["run", "position", *_FIXTURE_COLUMNS], rows)

    def save(self, key: str, result: Result) -> None:
        values = vars(result) | {
            name: msgspec.msgpack.encode(vars(result)[name]) for name in _PACKED
        }
        with self._db:
            self._insert("results", ["key", *values], [(key, *values.values())])

    def _insert(self, table: str, columns: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
        marks = ", ".join("?" * len(columns))
        self._db.executemany(f"REPLACE INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)

    def completed(self) -> set[str]:
        """The keys that need no replay."""
        return {key for (key,) in self._db.execute("SELECT key FROM results WHERE status = 'ok'")}

    def provenance(self) -> dict[str, Any]:
        """Of the latest run."""
        described = self._value("SELECT provenance FROM runs ORDER BY run DESC LIMIT 1")
        return msgspec.json.decode(described or "{}", type=dict[str, Any])

    def matches(self) -> list[tuple[Fixture, Result]]:
        """The latest run's finished matches, without their traces."""
        names = [name for name in _RESULT_COLUMNS if name != "trace"]
        rows = self._db.execute(
            f"SELECT {', '.join(_FIXTURE_COLUMNS + names)} FROM fixtures JOIN results USING (key) "
            "WHERE run = (SELECT max(run) FROM runs) ORDER BY position"
        )
        matches = []
        for row in rows:
            values = dict(zip(names, row[len(_FIXTURE_COLUMNS) :], strict=True))
            values |= {name: msgspec.msgpack.decode(values[name]) for name in _PACKED}
            matches.append((Fixture(*row[: len(_FIXTURE_COLUMNS)]), Result(**values)))
        return matches

    def trace(self, key: str) -> bytes | None:
        encoded: bytes | None = self._value("SELECT trace FROM results WHERE key = ?", key)
        return encoded
