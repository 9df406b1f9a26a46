"""The table of BioCreative VIII, track 3: a row for each finding, with its note's text repeated."""

import re
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.named import read_table
from shallowcode.records import Label, Note

COLUMNS = {
    "id": ("stringid", "observationid"),
    "text": ("text",),
    "code": ("term", "hpoterm"),
    "spans": ("spans",),
    "negated": ("negated", "polarity"),
}
REQUIRED = ("id", "text", "code", "spans")

_EMPTY = ("", "NA", "N/A")
_SPANS = re.compile(r"\d+-\d+(?:[,;]\d+-\d+)*")


def read_biocreative(path: Path, encoding: str | None) -> list[Note]:
    """Normal findings, which an `X` marks, are no labels: the task is to find the abnormal ones."""
    texts: dict[str, str] = {}
    facts: dict[str, list[Label]] = {}
    for number, row in read_table(path, COLUMNS, required=REQUIRED, encoding=encoding):
        note_id, code, spans = row["id"].strip(), row["code"].strip(), "".join(row["spans"].split())
        if not note_id or not row["text"].strip():
            raise ShallowcodeError(f"{path}, line {number}: a row without {'a text' if note_id else 'an id'}")
        if (negated := row["negated"].strip().upper()) not in ("X", *_EMPTY):
            raise ShallowcodeError(f"{path}, line {number}: Negated is X for a normal finding, and else NA or empty")
        if texts.setdefault(note_id, row["text"]) != row["text"]:
            raise ShallowcodeError(f"{path}, line {number}: note {note_id} came before with another text")
        found = facts.setdefault(note_id, [])
        if code.upper() in _EMPTY or negated == "X":
            continue
        if not _SPANS.fullmatch(spans):
            raise ShallowcodeError(f"{path}, line {number}: expected spans such as 0-4,15-22")
        found.append(Label(code=code, spans=tuple((int(a), int(b)) for a, b in re.findall(r"(\d+)-(\d+)", spans))))
    return [
        Note(note_id, text, meta={"present_only": True}, facts=tuple(facts[note_id])) for note_id, text in texts.items()
    ]
