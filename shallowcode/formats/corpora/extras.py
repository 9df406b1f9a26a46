"""What a format has no place for travels beside the note, as a part of its JSON Lines record."""

from dataclasses import replace
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.corpora.mentions import covering
from shallowcode.formats.jsonl import note_or_error, record_of
from shallowcode.notes.options import Reading
from shallowcode.records import Label, Note

KEY = "shallowcode"


def extras_of(note: Note) -> dict[str, Any]:
    """All but the id, the text and the facts with spans. `facts` is null where they are not labelled."""
    record = record_of(replace(note, facts=tuple(label for label in note.facts or () if not label.spans)))
    record["sentences"] = {_key(label): label.sentence for label in note.facts or () if label.spans and label.sentence}
    extras = {key: value for key, value in record.items() if key not in ("id", "text")}
    extras = {key: value for key, value in extras.items() if value or key not in ("facts", "sentences")}
    return extras | ({"facts": None} if note.facts is None else {})


def with_extras(note: Note, extras: object, where: str) -> Note:
    """Facts that someone added in the format's own tool count, also in a note that had no fact labels."""
    if not isinstance(extras, dict) or not isinstance(sentences := extras.get("sentences", {}), dict):
        raise ShallowcodeError(f"{where}: what is stored under {KEY} is damaged")
    record = {key: value for key, value in extras.items() if key != "sentences"} | {"id": note.id, "text": note.text}
    marked = record_of(note).get("facts", [])
    for fact, label in zip(marked, note.facts or (), strict=True):
        fact["sentence"] = sentences.get(_key(label))
    if marked or "facts" not in record:
        unmarked = record.get("facts") or []
        record["facts"] = marked + unmarked if isinstance(unmarked, list) else unmarked
    if (whole := note_or_error(record, note.id, where, Reading(), labels=True)).error:
        raise ShallowcodeError(whole.error)
    title_end = note.title_end if whole.title_end is None else whole.title_end
    return replace(whole, meta={**whole.meta, **note.meta}, title_end=title_end)


def _key(label: Label) -> str:
    start, end = covering(label.spans)
    return f"{start}-{end} {label.code}"
