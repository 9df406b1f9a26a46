"""Writing the tables that `label_tables` reads."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from shallowcode.files.tables.writing import write_table
from shallowcode.formats.corpora.label_columns import is_free
from shallowcode.formats.corpora.mentions import attributes_of, covering, qualified, words_at
from shallowcode.records import Note, Span

_SPAN_TABLE = {"note_id": str, "start": int, "end": int} | dict.fromkeys(
    ("code", "system", "words", "spans", "sentence", "type", "status", "subject", "historical", "level"), str
)
_NOT_IN_LISTS = re.compile(r"""[\s;,|\[\]{}'"]""")
# A reader takes NUL for binary data, and drops a byte-order mark at the start of a line.
_NOT_IN_TEXT = re.compile("\0|(?<=[\r\n])\ufeff")


def place_cells(spans: Sequence[Span]) -> dict[str, Any]:
    """`start` and `end` cover all fragments. A spreadsheet would take `6-9` for a date, and leaves `6 9` alone."""
    if not spans:
        return {}
    start, end = covering(spans)
    return {"start": start, "end": end, "spans": ";".join(f"{a} {b}" for a, b in spans)}


def write_span_table(notes: Sequence[Note], file: TextIO, kind: str) -> None:
    """A note's first row holds its text."""
    rows = (row for note in notes for row in _span_rows(note))
    _write(file, kind, _SPAN_TABLE | {"title_end": int, "meta": str, "text": str}, rows)


def _span_rows(note: Note) -> Iterator[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for level, labels in (("facts", note.facts), ("codes", note.codes)):
        for label in labels or ():
            sentence = place_cells([label.sentence] if label.sentence else []).get("spans")
            row = {"code": label.code, "system": label.system, "type": label.entity_type, "sentence": sentence}
            row |= {"level": level, "words": words_at(note.text, label.spans)} | attributes_of(label)
            rows.append(row | place_cells(label.spans))
        rows += [{"level": level}] * (labels == ())
    if note.labelled is not None:
        rows.append({"level": "labelled"} | place_cells(note.labelled))
    first, *others = rows or [{"level": "note"}]
    yield first | {"note_id": note.id, "text": note.text, "title_end": note.title_end, "meta": _json(note.meta)}
    yield from (row | {"note_id": note.id} for row in others)


def _json(meta: Any) -> str | None:
    return json.dumps(dict(meta), default=str) if meta else None


def write_codes_table(notes: Sequence[Note], file: TextIO, kind: str) -> None:
    """Plain `meta` has columns of its own."""
    plain = [key for key in notes[0].meta if is_free(key) and all(isinstance(n.meta.get(key), str) for n in notes)]
    rows = []
    for note in notes:
        rest = _json({key: value for key, value in note.meta.items() if key not in plain})
        rows.append({**note.meta, "id": note.id, "text": note.text, "codes": _codes_cell(note), "meta": rest})
    names = ["id", "text", "codes", *plain, *(["meta"] if any(row["meta"] for row in rows) else [])]
    _write(file, kind, dict.fromkeys(names, str), rows)


def _codes_cell(note: Note) -> str | None:
    """A note without codes of its own has those of the patient's facts that are present, if all of it is labelled."""
    if note.codes is not None:
        codes = list(map(qualified, note.codes))
    elif note.facts is not None and note.labelled is None:
        stated = (label for label in note.facts if label.status in (None, "present") and label.subject == "patient")
        codes = list(dict.fromkeys(map(qualified, stated)))
    else:
        return None
    return "; ".join(_NOT_IN_LISTS.sub("_", code) for code in codes) or "[]"


def _write(file: TextIO, kind: str, columns: Mapping[str, type], rows: Iterable[dict[str, Any]]) -> None:
    if kind in ("csv", "tsv"):
        rows = ({name: _NOT_IN_TEXT.sub(" ", v) if isinstance(v, str) else v for name, v in r.items()} for r in rows)
    write_table(file, kind, columns, rows)
