"""Notes that a database stores in several rows, as in `NOTE_ID, LINE, NOTE_TEXT`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.reading import cell_text
from shallowcode.files.text import MOST_RECORD_CHARACTERS
from shallowcode.notes.columns import value_for
from shallowcode.notes.grouping import grouped
from shallowcode.records import Note

# A piece of this length is no line of a report, but as much of it as the column holds.
_LONGER_THAN_A_LINE = 200


def whole_notes(pieces: Iterable[Note], line: str, source: str) -> Iterator[Note]:
    """One note for each id, in the order of their first rows. Rows come in any order, so all are read first."""
    for _, group in grouped((piece.id, piece) for piece in pieces):
        yield whole_note(group, line, source)


def whole_note(pieces: Iterable[Note], line: str, source: str) -> Note:
    """From the pieces that share an id. If one is broken the note fails, since a shortened note would mislead."""
    texts: dict[float, str] = {}
    meta: dict[str, object] = {}
    patients, size, note_id = set(), 0, ""
    try:
        for piece in pieces:
            note_id, where = piece.id, f"{source}: note {piece.id}"
            meta |= {name: value for name, value in piece.meta.items() if name != line and meta.get(name) in (None, "")}
            if piece.error:
                raise ShallowcodeError(piece.error)
            if texts.setdefault(_number(piece.meta.get(line), line, where), piece.text) != piece.text:
                raise ShallowcodeError(f"{where} has two texts for one {line}; name a finer id with --id-column")
            if (size := size + len(piece.text)) > MOST_RECORD_CHARACTERS:
                raise ShallowcodeError(f"{where} is above the limit of {MOST_RECORD_CHARACTERS:,} characters")
            patients.add(cell_text(value_for("patient", piece.meta)))
        if len(patients - {""}) > 1:
            raise ShallowcodeError(f"{where} has rows of several patients; name a finer id with --id-column")
    except ShallowcodeError as error:
        return Note(note_id, "", meta=meta, error=str(error))
    return Note(note_id, joined([texts[number] for number in sorted(texts)]), meta=meta, assembled=len(texts) > 1)


def _number(cell: object, line: str, where: str) -> float:
    """A piece's number. An empty cell is 0, since a note of one row often has none."""
    text = cell_text(cell).strip() or "0"
    if not text.replace(".", "", 1).isdecimal():
        raise ShallowcodeError(f"{where}: its {line} is no number; if that column does not number its rows, rename it")
    return float(text)


def joined(pieces: Sequence[str]) -> str:
    """Join a note's pieces. Systems cut at a fixed width (even inside a word), between words, or at each line."""
    cut = pieces[:-1]
    width = max(map(len, pieces))
    is_padded = 2 * sum(piece.endswith("   ") for piece in cut) > len(cut) and len(set(map(len, cut))) == 1
    full = sum(len(piece) == width for piece in cut)
    is_round = width % 50 == 0 or (width + 1).bit_count() == 1 or width.bit_count() == 1
    is_fixed = width >= 50 and (is_round or full >= 3) and all(len(piece) >= width - 2 for piece in cut)
    text = [pieces[0]]
    for before, after in pairwise(pieces):
        is_spaced = before[-1:].isspace() or after[:1].isspace()
        if is_padded:
            text[-1], gap = before.rstrip(), "\n"
        elif before.endswith(("\n", "\r")) or (is_fixed and len(before) == width):
            gap = ""
        elif is_fixed or "\n" in before or (len(before) > _LONGER_THAN_A_LINE and not before.rstrip().endswith(".")):
            gap = "" if is_spaced else " "
        else:
            gap = "\n"
        text += [gap, after]
    return "".join(text)
