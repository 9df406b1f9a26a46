"""JSON Lines without texts, as `shallowcode code` writes them, joined to the notes of `--notes`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.corpora.mentions import Mention, counted_text
from shallowcode.formats.corpora.texts import note_among, texts_for
from shallowcode.formats.jsonl import note_or_error
from shallowcode.notes.columns import text_columns
from shallowcode.notes.options import Reading
from shallowcode.records import Note

# These say how a note was coded, and not what it is.
_OF_RESULTS = ("model", "kind", "setting", "notes")


def lacks_text(record: object, reading: Reading) -> bool:
    if (
        not isinstance(record, dict)
        or "id" not in record
        or "text" in record
        or ("model" not in record and text_columns(list(record), reading))
    ):
        return False
    return bool(record.keys() & {"facts", "codes", "error"})


def read_without_texts(records: Sequence[tuple[str, Any]], path: Path, reading: Reading) -> list[Note]:
    """Each record comes with its place in the file. A note that failed is not labelled."""
    for where, record in records:
        if not isinstance(record, dict) or "id" not in record:
            raise ShallowcodeError(f'{where}: expected an object such as {{"id": "n1", "facts": [...]}}')
    known = texts_for({str(record["id"]) for _, record in records}, reading, str(path), needed=not reading.textless)
    return [_note(record, note_among(known, str(record["id"]), where), where, reading) for where, record in records]


def _note(record: dict[str, Any], plain: Note, where: str, reading: Reading) -> Note:
    unread = {"error", *(_OF_RESULTS if "model" in record else ()), *(["facts"] if plain.parts else ())}
    given = {key: value for key, value in record.items() if key not in unread} | {"text": plain.text}
    note = note_or_error(given, plain.id, where, Reading(keep=reading.keep), labels=True)
    if note.error or not note.facts or reading.textless:
        return replace(note, meta={**plain.meta, **note.meta}, parts=plain.parts)
    facts, mentions = [], []
    for label, fact in zip(note.facts, record.get("facts") or [{}] * len(note.facts), strict=True):
        facts.append(replace(label, entity_type=label.entity_type or str(fact.get("type") or "").title() or None))
        mentions.append(Mention(label.spans, str(fact.get("text") or ""), where))
    return replace(note, text=counted_text(note.text, mentions), facts=tuple(facts), meta={**plain.meta, **note.meta})
