"""The texts for a corpus that holds labels alone."""

import logging
from collections.abc import Collection, Mapping

from shallowcode.errors import ShallowcodeError
from shallowcode.notes.options import Reading
from shallowcode.records import Note

log = logging.getLogger(__name__)


def texts_for(wanted: Collection[str], reading: Reading, source: str, *, needed: bool = True) -> dict[str, Note]:
    """The wanted ones among `--notes`, which may be a whole archive."""
    if not wanted or not needed:
        return {name: Note(name, "") for name in wanted}
    if reading.notes is None:
        raise ShallowcodeError(
            f"{source}: holds labels without their notes; name the notes with --notes, or a column with --text-column"
        )
    found: dict[str, Note] = {}
    others = 0
    for note in reading.notes():
        if note.error and note.id in wanted:
            raise ShallowcodeError(note.error)
        if note.error:
            log.warning("%s", note.error)
        elif note.id not in wanted:
            others += 1
        elif found.setdefault(note.id, note).text != note.text:
            raise ShallowcodeError(f"{source}: two notes given with --notes have the id {note.id}")
    if others:
        log.warning("%s: left out %d notes given with --notes, which it does not name", source, others)
    return found


def note_among(known: Mapping[str, Note], note_id: str, where: str) -> Note:
    if note_id not in known:
        raise ShallowcodeError(f"{where}: its note is not among those given with --notes")
    return known[note_id]
