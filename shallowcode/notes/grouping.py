"""Bringing together notes that lie anywhere in an input, in memory that does not grow with it."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from shallowcode.files.scratch import scratch_database
from shallowcode.records import Label, Note

_SCHEMA = "CREATE TABLE notes (key TEXT, note TEXT); CREATE INDEX by_key ON notes (key)"
_IN_ORDER = (
    "SELECT key, note FROM (SELECT key, min(rowid) AS first FROM notes GROUP BY key ORDER BY first) "
    "CROSS JOIN notes USING (key) ORDER BY first"
)


def grouped(keyed: Iterable[tuple[object, Note]]) -> Iterator[tuple[object, Iterator[Note]]]:
    """Each key with its notes, in the order in which they first came. Of labels, only a note's codes come through."""
    with scratch_database(_SCHEMA) as database:
        database.executemany("INSERT INTO notes VALUES (?, ?)", ((json.dumps(key), _stored(n)) for key, n in keyed))
        for key, rows in groupby(database.execute(_IN_ORDER), itemgetter(0)):
            yield json.loads(key), (_restored(note) for _, note in rows)


def _stored(note: Note) -> str:
    codes = note.codes and [(label.code, label.system) for label in note.codes]
    return json.dumps([note.id, note.text, dict(note.columns), note.error, note.assembled, codes], default=str)


def _restored(stored: str) -> Note:
    note_id, text, meta, error, assembled, codes = json.loads(stored)
    labels = None if codes is None else tuple(Label(code=code, system=system) for code, system in codes)
    return Note(note_id, text, meta=meta, error=error, assembled=assembled, codes=labels)
