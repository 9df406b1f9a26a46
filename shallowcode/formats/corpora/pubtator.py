"""PubTator: a title line, an abstract line, and a row for each mention."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple, TextIO

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.corpora.mentions import (
    RELATIONS,
    UNCODED,
    Mention,
    codes_in,
    covering,
    is_kept,
    letters,
    report_left_out,
    without_respelt,
)
from shallowcode.records import Label, Note, Span

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)

_BREAK = re.compile(r"[\0\t\n-\r\x1c-\x1e\x85\u2028\u2029]")
_NO_TYPE = "Fact"


class _Document(NamedTuple):
    """Each mention row has its line number, and its cells from the start to the code."""

    line: int
    id: str
    text: str
    rows: list[tuple[int, list[str]]]
    title_end: int | None = None


def read_pubtator(path: Path, lines: list[str], types: Collection[str] | None) -> list[Note]:
    """The text is the title, one space, the abstract. A document that comes twice counts once."""
    notes: dict[str, Note] = {}
    left_out: Counter[str] = Counter()
    for first, note_id, text, rows, title_end in _documents(path, lines, left_out):
        if note_id in notes and notes[note_id].text != text:
            raise ShallowcodeError(f"{path}, line {first}: document {note_id} came before with another text")
        facts: list[Label] = []
        for number, (start, end, words, kind, codes) in rows:
            if not is_kept(kind, types):
                continue
            span = int(start), int(end)
            (mention,) = without_respelt(text, [Mention([span], words, "")], left_out)
            if span[1] <= len(text) and letters(text[slice(*span)]) != letters(mention.words or ""):
                raise ShallowcodeError(
                    f"{path}, line {number}: the row's words are not at the offsets {start}-{end} of document "
                    f"{note_id}; offsets count the characters of the title, one space and the abstract"
                )
            left_out[UNCODED] += not codes_in(codes)
            entity_type = None if kind == _NO_TYPE else kind
            facts += [Label(code=code, spans=(span,), entity_type=entity_type) for code in codes_in(codes)]
        if note_id in notes:
            left_out["labels of a document that comes again"] += len(set(notes[note_id].facts or ()) - set(facts))
        notes[note_id] = Note(note_id, text, facts=tuple(facts), title_end=title_end)
    report_left_out(path, left_out)
    return list(notes.values())


def _documents(path: Path, lines: list[str], left_out: Counter[str]) -> list[_Document]:
    documents: list[_Document] = []
    place: dict[str, int] = {}
    for number, line in enumerate(lines, 1):
        cells, passage = [cell.strip() for cell in line.split("\t")], PASSAGE.match(line)
        note_id = passage[1].strip() if passage else cells[0]
        if passage and passage[2] == "t":
            place[note_id] = len(documents)
            documents.append(_Document(number, note_id, passage[3], []))
        elif passage and (at := place.get(note_id)) is not None:
            documents[at] = documents[at]._replace(
                text=f"{documents[at].text} {passage[3]}", title_end=len(documents[at].text)
            )
        elif note_id in place and len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal():
            documents[place[note_id]].rows.append((number, [*cells, ""][1:6]))
        elif note_id in place and len(cells) >= 3 and cells[1][:1].isalpha():
            left_out[RELATIONS] += 1
        elif line.strip():
            raise ShallowcodeError(
                f"{path}, line {number}: expected `id|t|title`, then `id|a|abstract`, "
                "then tab-separated rows of id, start, end, words, type and code"
            )
    return documents


def write_pubtator(notes: Iterable[Note], file: TextIO) -> None:
    """Ids must have no tab or bar. A note without a title is parted after its first sentence."""
    for note in notes:
        note_id, text = note.id, _BREAK.sub(" ", note.text)
        parting = re.search(r"(?<=[.!?]) ", text) or re.search(" ", text)
        end = note.title_end if note.title_end is not None else parting.start() if parting else len(text)
        file.write(f"{note_id}|t|{text[:end]}\n" + (f"{note_id}|a|{text[end + 1 :]}\n" if end < len(text) else ""))
        rows: dict[tuple[Span, str], list[str]] = {}
        for label in note.facts or ():
            if label.spans:
                rows.setdefault((covering(label.spans), label.entity_type or _NO_TYPE), []).append(label.code)
        for ((start, stop), kind), codes in rows.items():
            cells = (note_id, str(start), str(stop), text[start:stop], kind, "|".join(codes))
            file.write("\t".join(_BREAK.sub(" ", cell) for cell in cells) + "\n")
        file.write("\n")
