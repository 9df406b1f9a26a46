"""The batches that a job has finished, kept beside its output until that is whole.

The output itself is never appended to. A resumed job writes it anew from the journal, so every format can resume.
"""

import datetime
import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming
from shallowcode.files.output import remove_drafts
from shallowcode.jobs.coding import Batch
from shallowcode.records import Note

log = logging.getLogger(__name__)

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS job (identity TEXT, day TEXT);
CREATE TABLE IF NOT EXISTS batches (start INTEGER PRIMARY KEY, size INTEGER, digest TEXT, done BLOB);
COMMIT;
"""


class Journal:
    """`kept` is how many notes it holds, and `day` is when their job began."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path, self._database, self.day = path, database, datetime.date.today()
        database.executescript(_SCHEMA)
        last = database.execute("SELECT start + size FROM batches ORDER BY start DESC LIMIT 1").fetchone()
        self.kept: int = last[0] if last else 0

    def begin(self, identity: Mapping[str, object], *, resume: bool, restart: bool) -> None:
        """`identity` holds, by name, what must stay the same for the job to resume."""
        if resume and self.kept:
            stored, day = self._database.execute("SELECT identity, day FROM job").fetchone()
            for name, value in json.loads(json.dumps(identity)).items():
                if json.loads(stored).get(name) != value:
                    raise self._changed(name)
            self.day = datetime.date.fromisoformat(day)
            log.info("Resuming after %s notes.", f"{self.kept:,}")
            return
        if self.kept and not restart:
            raise _RefusalError(
                f"{self.path} holds {self.kept:,} coded notes of an unfinished job. Add --resume to go on with it, "
                "or --restart to discard them and start again"
            )
        if resume:
            log.info("There is nothing to resume, so the job starts at its first note.")
        with self._database:
            self._database.execute("DELETE FROM batches")
            self._database.execute("DELETE FROM job")
            self._database.execute("INSERT INTO job VALUES (?, ?)", (json.dumps(identity), self.day.isoformat()))
        self.kept = 0

    def replay(self, notes: Iterator[Note]) -> Iterator[bytes]:
        """The kept batches, packed. Each takes its notes from `notes`, which must be the ones that it was made of."""
        for size, digest, done in self._database.execute("SELECT size, digest, done FROM batches ORDER BY start"):
            if _digest(list(islice(notes, size))) != digest:
                raise self._changed("input")
            yield done

    def add(self, batch: Batch, packed: bytes) -> None:
        row = (batch.start, len(batch.notes), _digest(batch.notes), packed)
        with self._database:
            self._database.execute("INSERT INTO batches VALUES (?, ?, ?, ?)", row)
        self.kept = batch.start + len(batch.notes)

    def _changed(self, name: str) -> ShallowcodeError:
        return _RefusalError(f"cannot resume, as the {name} has changed; restore it, or start again with --restart")


class _RefusalError(ShallowcodeError):
    """An error to which no advice on resuming is added."""


def _digest(notes: Sequence[Note]) -> str:
    every = (part for note in notes for part in (note, *note.parts))
    essence = [(note.id, note.text, dict(note.columns), note.error, note.title_end) for note in every]
    return hashlib.sha256(json.dumps(essence, default=str).encode()).hexdigest()


@contextmanager
def journal_for(out: Path) -> Iterator[Journal]:
    """It is locked against a second job, and is deleted on success. An exception gains a note on how to go on."""
    out = out.resolve()
    path, journal = out.with_name(f".{out.name}.resume"), None
    with naming(out):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # Closing a file would drop this process's locks on it.
            path.touch(0o600)
    try:
        with _explaining(path, out), closing(sqlite3.connect(path, timeout=1)) as database:
            journal = Journal(path, database)
            remove_drafts(out)
            yield journal
            journal.kept = 0
    except BaseException as error:
        if journal and journal.kept and not isinstance(error, _RefusalError):
            error.add_note(f"{journal.kept:,} coded notes are kept in {path}. To go on, run it again with --resume.")
        raise
    finally:
        if not (journal.kept if journal else path.stat().st_size):
            for ending in ("", "-wal"):
                Path(f"{path}{ending}").unlink(missing_ok=True)


@contextmanager
def _explaining(path: Path, out: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind == sqlite3.SQLITE_BUSY:
            raise ShallowcodeError(f"{out}: another job is writing it") from None
        if kind in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise _RefusalError(f"{path}: is damaged; delete it to start the job again") from None
        raise ShallowcodeError(f"{path}: cannot be written ({error}); is the disk full?") from None
