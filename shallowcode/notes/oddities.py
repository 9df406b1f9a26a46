"""Warnings about notes that can be coded, but hint at a wrong export."""

import json
import logging
from collections.abc import Iterable, Iterator

from shallowcode.files.scratch import scratch_database
from shallowcode.records import Note

log = logging.getLogger(__name__)

_MOST_NAMED = 5
_REPEATED = (
    "The id %s is repeated, and each is coded as a note of its own. "
    "If they are pieces of one note, number them in a column LINE."
)


def with_warnings(notes: Iterable[Note]) -> Iterator[Note]:
    """The notes, with a warning for those whose id came before, and at the end for those that are empty."""
    repeated, empty, first_empty = 0, 0, ""
    with scratch_database("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID") as database:
        for note in notes:
            if not database.execute("INSERT OR IGNORE INTO ids VALUES (?)", [json.dumps(note.id)]).rowcount:
                repeated += 1
                if repeated <= _MOST_NAMED:
                    log.warning(_REPEATED, note.id)
            if note.error is None and not note.text.strip():
                empty, first_empty = empty + 1, first_empty or note.id
            yield note
    if repeated > _MOST_NAMED:
        log.warning("In all, %s notes have the id of an earlier one.", f"{repeated:,}")
    if empty:
        log.warning("Notes without any text: %s. The first is %s.", f"{empty:,}", first_empty)
