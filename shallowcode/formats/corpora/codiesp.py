"""A split of CodiEsp: English texts with note labels, or Spanish texts with spans."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.text import read_lines, read_text
from shallowcode.records import Label, Note

_ENGLISH, _SPANISH = "text_files_en", "text_files"
_SYSTEMS = {"D": "icd10cm", "P": "icd10pcs"}
_SPANS = re.compile(r"\d+ \d+(?:; ?\d+ \d+)*")


def split_of(path: Path) -> Path | None:
    """The split's folder, for that folder, for one of its text folders, or for one of its tables."""
    inside = path.name in (_ENGLISH, _SPANISH) or re.search(r"[DPX]\.tsv$", path.name)
    folder = path.parent if inside else path
    return folder if (folder / _ENGLISH).is_dir() or (folder / _SPANISH).is_dir() else None


def read_codiesp(path: Path, folder: Path, encoding: str | None) -> list[Note]:
    """`text_files` and the X table mean the Spanish texts; any other path means the English ones."""
    spanish = path.name == _SPANISH or path.name.endswith("X.tsv") or not (folder / _ENGLISH).is_dir()
    texts = {
        file.stem: read_text(file, encoding)
        for file in sorted((folder / (_SPANISH if spanish else _ENGLISH)).glob("*.txt"))
    }
    codes: defaultdict[str, list[Label]] = defaultdict(list)
    facts: defaultdict[str, list[Label]] = defaultdict(list)
    for letter, system in _SYSTEMS.items():
        for _, (note_id, code) in _rows(folder, letter, 2, texts):
            codes[note_id].append(Label(code=code.upper(), system=system))
    for where, (note_id, kind, code, _, spans) in _rows(folder, "X", 5, texts) if spanish else ():
        if not _SPANS.fullmatch(spans):
            raise ShallowcodeError(f"{where}: expected offsets such as `0 4;15 22`")
        given = sorted((int(a), int(b)) for a, b in re.findall(r"(\d+) (\d+)", spans))
        fragments = tuple([(a, b) for a, b in given if a != b] or given)  # The published tables hold empty ones.
        facts[note_id].append(Label(code=code.upper(), system=_SYSTEMS.get(kind[:1].upper()), spans=fragments))
    return [
        Note(
            note_id,
            text,
            facts=tuple(facts[note_id]) if facts else None,
            codes=tuple(codes[note_id]) if codes else None,
        )
        for note_id, text in texts.items()
    ]


def _rows(folder: Path, letter: str, width: int, texts: dict[str, str]) -> Iterator[tuple[str, list[str]]]:
    for table in sorted(folder.glob(f"*{letter}.tsv")):
        for number, line in enumerate(read_lines(table), 1):
            where, cells = f"{table}, line {number}", _cells(line)
            if not any(cells):
                continue
            if len(cells) != width:
                raise ShallowcodeError(f"{where}: expected {width} cells, and no title or header")
            if cells[0] not in texts:
                raise ShallowcodeError(f"{where}: there is no text {cells[0]}.txt")
            yield where, cells


def _cells(line: str) -> list[str]:
    """The published tables have tabs and no quoting; a spreadsheet's copy may have commas, semicolons or quotes."""
    if "\t" not in line and (separator := re.search("[,;]", line)):
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator[0]))]
    return [cell.strip(' "') for cell in line.strip().split("\t")]
