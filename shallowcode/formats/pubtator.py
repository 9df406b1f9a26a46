"""PubTator: a title line, an abstract line, and a row for each mention."""

import re
from collections.abc import Collection
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.records import Label, Note

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)

_NO_CODE = ("", "-", "-1")


def read_pubtator(path: Path, lines: list[str], types: Collection[str] | None) -> list[Note]:
    """The text is the title, one space, the abstract. A document that comes twice counts once.

    `types` names the entity types to keep, in lower case; by default, all but chemicals.
    """
    texts: dict[str, str] = {}
    facts: dict[str, list[Label]] = {}
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if passage := PASSAGE.match(line):
            note_id, part, text = passage[1].strip(), passage[2], passage[3]
            if part == "t":
                texts[note_id], facts[note_id] = text, []
                continue
            if note_id in texts:
                texts[note_id] += f" {text}"
                continue
        elif not line.strip() or (len(cells) >= 4 and not cells[1].isdigit() and not cells[2].isdigit()):
            continue  # A relation row.
        if len(cells) < 5 or cells[0] not in texts or not (cells[1].isdecimal() and cells[2].isdecimal()):
            raise ShallowcodeError(
                f"{path}, line {number}: expected `id|t|title`, then `id|a|abstract`, "
                "then tab-separated rows of id, start, end, words, type and code"
            )
        note_id, start, end, _, kind, codes = [*cells, ""][:6]
        if kind.lower() in types if types else kind.lower() != "chemical":
            spans = ((int(start), int(end)),)
            each = (code.strip() for code in re.split(r"[|+]", codes))
            facts[note_id] += [Label(code=code, spans=spans) for code in each if code not in _NO_CODE]
    return [Note(note_id, text, facts=tuple(facts[note_id])) for note_id, text in texts.items()]
