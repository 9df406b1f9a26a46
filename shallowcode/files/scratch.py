"""Room in the temporary folder, for work that does not fit in memory."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming

_NO_ROOM = "the temporary folder is full or cannot be written; make room, or name another folder in TMPDIR"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder that is deleted afterwards."""
    try:
        folder = tempfile.TemporaryDirectory(prefix="shallowcode-")
    except OSError:
        raise ShallowcodeError(_NO_ROOM) from None
    with folder, naming(f"the temporary folder {Path(folder.name).parent} (TMPDIR)"):
        yield Path(folder.name)


@contextmanager
def scratch_database(schema: str) -> Iterator[sqlite3.Connection]:
    """SQLite keeps it in memory while it is small, then in a nameless private file, which no kill leaves behind."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.executescript(f"PRAGMA journal_mode = OFF; {schema}")
            yield database
    except sqlite3.OperationalError:
        raise ShallowcodeError(_NO_ROOM) from None
