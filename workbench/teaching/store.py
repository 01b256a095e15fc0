"""What students have typed, in SQLite. It is kept as text, so it can always be marked again."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from workbench.errors import InputError

FORMAT = 1
WORK = "work.sqlite"  # beside the key
MAX_STUDENTS = 5_000

_SCHEMA = f"""
BEGIN;
CREATE TABLE sheet (digest TEXT NOT NULL);
CREATE TABLE students (number INTEGER PRIMARY KEY, secret TEXT NOT NULL UNIQUE);
CREATE TABLE work (
    student INTEGER NOT NULL REFERENCES students, field TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (student, field)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Student(NamedTuple):
    number: int  # from 1, in the order of arrival
    fields: dict[str, str]

    def variant(self, variants: int) -> int:
        return (self.number - 1) % variants + 1


class Store:
    """A student is known by a code that only their browser holds: the file has its hash."""

    def __init__(self, path: Path, digest: str = "") -> None:
        """`digest` identifies the sheet that the work answers."""
        self._path, self._lock = path, Lock()
        with self._transaction() as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if not version and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                database.executescript(_SCHEMA)
            elif version != FORMAT:
                raise InputError(f"{path} has format {version}, and only format {FORMAT} is known")
            if database.execute("SELECT digest FROM sheet").fetchall() != [(digest,)]:
                if database.execute("SELECT 1 FROM work").fetchone():
                    cause = "holds answers to an earlier version of this sheet"
                    raise InputError(f"{path} {cause}: write that version again, or move the file away")
                database.execute("DELETE FROM sheet")
                database.execute("INSERT INTO sheet VALUES (?)", (digest,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        """What it writes is on the disk when it ends. Threads queue at the lock, since SQLite would make them poll."""
        try:
            with self._lock, closing(sqlite3.connect(self._path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self._path} cannot hold the students' work: {error}") from None

    def knows(self, code: str) -> bool:
        with self._transaction() as database:
            return _number(database, code) is not None

    def update(self, code: str, fields: Mapping[str, str]) -> Student:
        """Save the fields, and return all of the student's. A new code is a new student."""
        with self._transaction() as database:
            if (number := _number(database, code)) is None:
                number = database.execute("INSERT INTO students (secret) VALUES (?)", (_secret(code),)).lastrowid or 0
                if number > MAX_STUDENTS:
                    raise InputError(f"A sheet has room for {MAX_STUDENTS:,} students, and this one is full.")
            database.executemany("REPLACE INTO work VALUES (?, ?, ?)", [(number, *item) for item in fields.items()])
            return _student(database, number)

    def students(self) -> list[Student]:
        with self._transaction() as database:
            numbers = database.execute("SELECT number FROM students ORDER BY number").fetchall()
            return [_student(database, number) for (number,) in numbers]


def _secret(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()


def _number(database: sqlite3.Connection, code: str) -> int | None:
    row = database.execute("SELECT number FROM students WHERE secret = ?", (_secret(code),)).fetchone()
    return int(row[0]) if row else None


def _student(database: sqlite3.Connection, number: int) -> Student:
    return Student(number, dict(database.execute("SELECT field, text FROM work WHERE student = ?", (number,))))
