"""JSON Lines: a note, with any labels, on each line."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, TextIO, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import without_suffix
from shallowcode.files.tables.grid import folded
from shallowcode.notes.columns import OWN_IDS, called, encounter_cell, id_and_text, id_column, meta_of
from shallowcode.notes.options import Reading
from shallowcode.records import Label, Note

_Model = TypeVar("_Model", bound=BaseModel)
_Span = tuple[int, int]
_Folded = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class _Label(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    code: str = Field(min_length=1)
    system: str | None = None
    spans: tuple[_Span, ...] | None = None
    sentence: _Span | None = None
    status: Annotated[Literal["present", "absent", "possible", "hypothetical", "planned"] | None, _Folded] = None
    subject: Annotated[Literal["patient", "family", "other"] | None, _Folded] = None
    historical: bool | None = None
    entity_type: str | None = None


def _as_object(label: object) -> object:
    """A bare code stands for an object, and keys may be in any case."""
    return {key.strip().lower(): value for key, value in label.items()} if isinstance(label, dict) else {"code": label}


_Labelled = Annotated[_Label, BeforeValidator(_as_object)]


class _Labels(BaseModel):
    facts: tuple[_Labelled, ...] | None = None
    codes: tuple[_Labelled, ...] | None = None
    labelled: tuple[_Span, ...] | None = None
    title_end: int | None = None


def parse_json(text: str) -> Any:
    """None if it is no JSON."""
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None


def validated(model: type[_Model], value: object, where: str) -> _Model:
    """Unlike pydantic's own message, this one quotes no value."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise ShallowcodeError(f"{where}: {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None


# The id of a record's place in its file, the words for that place, and its value, which is None if it is no JSON.
Record = tuple[str, str, object]


def records_on(lines: Iterable[str], source: Path) -> Iterator[Record]:
    stem = without_suffix(source).name
    for number, line in enumerate(lines, 1):
        if line := line.removeprefix("\ufeff").strip():  # Files that were joined have a mark at the start of each.
            yield f"{stem}:{number}", f"{source}, line {number}", parse_json(line)


def records_in(value: object, source: Path) -> Iterator[Record]:
    """For a whole file that is one object, or a list of them."""
    for number, record in enumerate(value if isinstance(value, list) else [value], 1):
        where = f"{source}, {'item' if isinstance(value, list) else 'line'} {number}"
        yield f"{without_suffix(source).name}:{number}", where, record


def labelled_notes(records: Iterable[Record], reading: Reading) -> list[Note]:
    return [note_or_error(value, name, where, reading, labels=True) for name, where, value in records]


def note_or_error(given: object, default_id: str, where: str, reading: Reading, *, labels: bool) -> Note:
    """A record that cannot be read gives a note with an `error`."""
    if given is None:
        return Note(default_id, "", error=f"{where}: not valid JSON; JSON Lines has one whole object on each line")
    if not isinstance(given, dict):
        return Note(default_id, "", error=f'{where}: expected an object such as {{"id": "n1", "text": "..."}}')
    known = ("id", "text", "meta", *_Labels.model_fields)
    record = {
        name if (name := key.strip().lower()) in known and name not in given else key: v for key, v in given.items()
    }
    has_other_id = bool(reading.id_column) or folded(reading.by or "") == "id"
    usual = "text" in record and not (reading.text_column or has_other_id)
    id_key = "id" if "id" in record and not has_other_id else id_column(list(record), reading)
    if usual and folded(id_key or "") not in OWN_IDS:  # A key such as `hadm_id` is only `meta` here.
        id_key = "id"
    note_id = default_id if record.get(id_key) is None else str(record[id_key])
    try:
        text_key = "text" if usual else id_and_text(list(record), reading, where)[1]
        if not isinstance(text := record.get(text_key), str):
            raise ShallowcodeError(f'{where}: note {note_id} has no string under "{reading.text_column or "text"}"')
        for name in called(list(record), reading.codes_column) if reading.codes_column else ():
            record["codes"] = record.pop(name)
        taken = ("id" if usual else id_key, text_key, "facts", "codes", "labelled", *(["title_end"] if labels else []))
        meta = meta_of({key: value for key, value in record.items() if key not in taken}, cells=False)
        return Note(note_id, text, meta=meta, **(_labels(record, where) if labels else {}))
    except ShallowcodeError as error:
        return Note(note_id, "", meta=encounter_cell(record, reading), error=str(error))


def _labels(record: dict[str, Any], where: str) -> dict[str, Any]:
    given = validated(_Labels, record, where)
    for at, fact in enumerate(given.facts or ()):
        if not fact.spans and not fact.sentence:
            raise ShallowcodeError(
                f'{where}: facts.{at} has neither "spans" nor "sentence"; labels of a whole note go under "codes"'
            )
    facts, codes = (
        None if labels is None else tuple(Label(**label.model_dump(exclude_none=True)) for label in labels)
        for labels in (given.facts, given.codes)
    )
    return {"facts": facts, "codes": codes, "labelled": given.labelled, "title_end": given.title_end}


def record_of(note: Note) -> dict[str, Any]:
    """A corpus line, without what is at its default."""
    usual = asdict(Label(code=""))
    record = {"id": note.id, "text": note.text, "meta": dict(note.meta) or None, "title_end": note.title_end}
    labels = {
        name: [{key: value for key, value in vars(label).items() if value != usual[key]} for label in given]
        for name, given in (("facts", note.facts), ("codes", note.codes))
        if given is not None
    }
    return {key: value for key, value in (record | labels | {"labelled": note.labelled}).items() if value is not None}


def write_jsonl(notes: Iterable[Note], file: TextIO) -> None:
    file.writelines(json.dumps(record_of(note), default=str) + "\n" for note in notes)
