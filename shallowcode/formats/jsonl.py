"""JSON Lines: a note, with any labels, on each line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from shallowcode.errors import ShallowcodeError
from shallowcode.files import decode
from shallowcode.records import Label, Note

_Span = tuple[int, int]
_Folded = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class _Label(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    code: str = Field(min_length=1)
    system: str | None = None
    spans: tuple[_Span, ...] | None = None
    sentence: _Span | None = None
    status: Annotated[Literal["present", "absent", "possible", "hypothetical", "planned"] | None, _Folded] = None
    subject: Annotated[Literal["patient", "family"] | None, _Folded] = None
    historical: bool | None = None


def _as_object(label: object) -> object:
    """A bare code stands for an object, and keys may be in any case."""
    return {key.strip().lower(): value for key, value in label.items()} if isinstance(label, dict) else {"code": label}


_Labelled = Annotated[_Label, BeforeValidator(_as_object)]


class _Labels(BaseModel):
    facts: tuple[_Labelled, ...] | None = None
    codes: tuple[_Labelled, ...] | None = None
    labelled: tuple[_Span, ...] | None = None


def read_jsonl(lines: Iterable[bytes], source: Path | str, *, labels: bool) -> Iterator[Note]:
    """A line that cannot be read gives a note with an `error`. One without an id gets its file and line."""
    for number, line in enumerate(lines, 1):
        where, record = f"{source}, line {number}", {}
        try:
            if not (text := decode(line, where).strip()):
                continue
            record = _record(text, where)
            yield _note(record, _id(record, source, number), where, labels=labels)
        except ShallowcodeError as error:
            yield Note(_id(record, source, number), "", error=str(error))


def _id(record: dict[str, Any], source: Path | str, number: int) -> str:
    return f"{Path(source).stem}:{number}" if record.get("id") is None else str(record["id"])


def _record(line: str, where: str) -> dict[str, Any]:
    try:
        record = json.loads(line, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        raise ShallowcodeError(f"{where}: not valid JSON; JSON Lines has one whole object on each line") from None
    if not isinstance(record, dict):
        raise ShallowcodeError(f'{where}: expected an object such as {{"id": "n1", "text": "..."}}')
    known = ("id", "text", "meta", *_Labels.model_fields)
    return {
        name if (name := key.strip().lower()) in known and name not in record else key: v for key, v in record.items()
    }


def _note(record: dict[str, Any], note_id: str, where: str, *, labels: bool) -> Note:
    if not isinstance(text := record.get("text"), str):
        raise ShallowcodeError(f'{where}: note {note_id} has no string under "text"')
    meta = {key: value for key, value in record.items() if key not in ("id", "text", *_Labels.model_fields)}
    if isinstance(meta.get("meta"), dict):
        meta = meta.pop("meta") | meta
    if not labels:
        return Note(note_id, text, meta=meta)
    try:
        given = _Labels.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        raise ShallowcodeError(f"{where}: {'.'.join(map(str, first['loc']))}: {first['msg'].lower()}") from None
    for at, fact in enumerate(given.facts or ()):
        if not fact.spans and not fact.sentence:
            raise ShallowcodeError(
                f'{where}: facts.{at} has neither "spans" nor "sentence"; labels of a whole note go under "codes"'
            )
    facts, codes = (
        None if own is None else tuple(Label(**label.model_dump(exclude_none=True)) for label in own)
        for own in (given.facts, given.codes)
    )
    return Note(note_id, text, meta=meta, facts=facts, codes=codes, labelled=given.labelled)
