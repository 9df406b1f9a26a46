"""PubTator: a title line, an abstract line, and a row for each mention."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from shallowcode.errors import ShallowcodeError
from shallowcode.records import Label, Note

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)

_NO_CODE = ("", "-", "-1")


class _Document(NamedTuple):
    """Each mention row has its line number, and its cells from the start to the code."""

    line: int
    id: str
    text: str
    rows: list[tuple[int, list[str]]]


def read_pubtator(path: Path, lines: list[str], types: Collection[str] | None) -> list[Note]:
    """The text is the title, one space, the abstract. A document that comes twice counts once.

    `types` names the entity types to keep, in lower case; by default, all but chemicals.
    """
    notes: dict[str, Note] = {}
    for first, note_id, text, rows in _documents(path, lines):
        if note_id in notes and notes[note_id].text != text:
            raise ShallowcodeError(f"{path}, line {first}: document {note_id} came before with another text")
        facts: list[Label] = []
        for number, (start, end, words, kind, codes) in rows:
            if not (kind.lower() in types if types else kind.lower() != "chemical"):
                continue
            span = int(start), int(end)
            if span[1] <= len(text) and _letters(text[slice(*span)]) != _letters(words):
                raise ShallowcodeError(
                    f"{path}, line {number}: the row's words are not at the offsets {start}-{end} of document "
                    f"{note_id}; offsets count the characters of the title, one space and the abstract"
                )
            each = (code.strip() for code in re.split(r"[|+]", codes))
            facts += [Label(code=code, spans=(span,)) for code in each if code not in _NO_CODE]
        notes[note_id] = Note(note_id, text, facts=tuple(facts))
    return list(notes.values())


def _documents(path: Path, lines: list[str]) -> list[_Document]:
    documents: list[_Document] = []
    place: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        cells, passage = [cell.strip() for cell in line.split("\t")], PASSAGE.match(line)
        note_id = passage[1].strip() if passage else cells[0]
        if passage and passage[2] == "t":
            place[note_id] = len(documents)
            documents.append(_Document(number, note_id, passage[3], []))
        elif passage and (at := place.get(note_id)) is not None:
            documents[at] = documents[at]._replace(text=f"{documents[at].text} {passage[3]}")
        elif note_id in place and len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal():
            documents[place[note_id]].rows.append((number, [*cells, ""][1:6]))
        elif line.strip() and not (note_id in place and len(cells) >= 4 and cells[1][:1].isalpha()):  # No relation.
            raise ShallowcodeError(
                f"{path}, line {number}: expected `id|t|title`, then `id|a|abstract`, "
                "then tab-separated rows of id, start, end, words, type and code"
            )
    return documents


def _letters(words: str) -> str:
    """Published corpora blank out quotes and the like in a row's words."""
    return re.sub(r"\W", "", words).lower()
