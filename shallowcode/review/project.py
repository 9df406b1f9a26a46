"""A review project's file. `schema.sql` has its tables."""

import datetime
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming
from shallowcode.files.output import replacing
from shallowcode.notes.columns import columns_for
from shallowcode.notes.setting import setting_of
from shallowcode.records import Note

FORMAT = 1

_APPLICATION_ID = 0x53484344
_MAGIC = b"SQLite format 3\0"
_WAIT_SECONDS = 30

Database = sqlite3.Connection


def is_database(path: Path) -> bool:
    with naming(path):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")


def setting(db: Database, name: str) -> str | None:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_setting(db: Database, name: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def stored_note(row: sqlite3.Row) -> Note:
    """A row of `notes`. Earlier releases let in a setting that names none, which here counts as not given."""
    note = Note(row["name"], row["text"], meta=json.loads(row["meta"]))
    try:
        setting_of(note)
    except ShallowcodeError:
        return replace(note, unkept=dict.fromkeys(columns_for("setting", note.meta)))
    return note


@dataclass(frozen=True)
class Project:
    """Each use has a connection and a transaction of its own, so threads and processes can share a project.

    The journal is SQLite's default and no write-ahead log, so that the one file holds every saved decision.
    """

    path: Path

    @classmethod
    def open(cls, path: Path) -> "Project":
        with naming(path):
            path.stat()
        if not is_database(path):
            raise ShallowcodeError(f"{path}: not a review project")
        with cls(path).reading() as db:
            application, version = (
                db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
            )
            if application != _APPLICATION_ID:
                raise ShallowcodeError(f"{path}: a database, but not a review project")
            if version > FORMAT:
                raise ShallowcodeError(
                    f"{path}: format {version} is newer than this release reads; upgrade shallowcode"
                )
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise sqlite3.DatabaseError("a page is not as it was written")
        return cls(path)

    @classmethod
    def create(cls, path: Path) -> "Project":
        """Only its owner can read the file, since it holds the notes."""
        with replacing(path) as draft, _explained(path), closing(sqlite3.connect(draft)) as db:
            schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            db.executescript(f"BEGIN; {schema} {marks} COMMIT;")
        return cls(path)

    @property
    def retrained(self) -> Path:
        """The folder of the model that was retrained on this project."""
        return self.path.with_name(f"{self.path.name}.model")

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._transaction("DEFERRED") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """When the block ends, its changes are on disk. If it raises, none is."""
        with self._transaction("IMMEDIATE") as db:
            yield db

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[Database]:
        address = f"{self.path.resolve().as_uri()}?mode=rw"
        with (
            _explained(self.path),
            closing(sqlite3.connect(address, _WAIT_SECONDS, isolation_level=None, uri=True)) as db,
        ):
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA synchronous = EXTRA")
            db.execute(f"BEGIN {kind}")
            yield db
            db.execute("COMMIT")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:  # Locked, read-only or full.
        raise ShallowcodeError(f"{path}: {error}") from None
    except sqlite3.DatabaseError as error:
        raise ShallowcodeError(f"{path}: the project is damaged ({error}); restore a copy of it") from None
