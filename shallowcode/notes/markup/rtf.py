"""RTF as a reader sees it. striprtf makes the text, once what does not show has been taken out."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.notes.markup.page import TICKED, UNTICKED, check_size, row_text

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
# striprtf's expressions for fonts, links and pictures take more than linear time, so it never sees these groups.
_SKIPPED_GROUPS = frozenset(("fonttbl", "fldinst", "pict", "objdata", "themedata", "datastore", "stylesheet"))
_UNSEEN = frozenset(("strike", "striked", "v", "deleted"))
# Private characters that stand for the borders of a table on the way through striprtf.
_ROW_START, _CELL_END, _ROW_END = "\U000f0000", "\U000f0001", "\U000f0002"
_MARKS = {"cell": _CELL_END, "row": _ROW_END, "nestcell": "\\tab ", "nestrow": "\\par ", "intbl": _ROW_START}
_DEEPEST = 2000
# The result of a check box that has not been touched, and so has its default.
_UNTOUCHED = 25


def rtf_text(markup: str, source: str) -> str:
    with parsing(source, "RTF"):
        text = "\n".join(rtf_to_text(document, errors="replace") for document in _shown(markup, source))
    *rows, rest = text.replace("\xad", "").replace("\r", "\n").split(_ROW_END)
    text = "".join([*map(_with_row, rows), rest]).replace(_ROW_START, "").replace(_CELL_END, "\t")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _with_row(text: str) -> str:
    """For text that ends in a table's row."""
    first_end = text.find(_CELL_END)
    start = text.find(_ROW_START, 0, first_end)
    start = text.rfind("\n", 0, first_end) + 1 if start < 0 else start
    cells = text[start:].replace(_ROW_START, "").split(_CELL_END)
    return f"{text[:start]}{row_text([cell.strip() for cell in cells])}\n"


def _shown(markup: str, source: str) -> Iterator[str]:
    """Each RTF document in the text, without struck-out, hidden and deleted words, and with its check boxes.

    Record systems append addenda as further documents or as plain text, which striprtf would drop.
    """
    kept: list[str] = []
    groups: list[frozenset[str]] = []  # For each open group, the reasons why its text does not show.
    field: dict[str, int] = {}
    at = size = 0
    while token := _TOKEN.match(markup, at):
        at, text, word = token.end(), token[0], token[1]
        if text == "{":
            groups.append(groups[-1] if groups else frozenset())
            if len(groups) > _DEEPEST:
                raise ShallowcodeError(f"{source}: its markup is nested past the limit of {_DEEPEST:,}")
            kept.append(text)
        elif not groups:
            if outside := text.strip("}\0 \r\n"):
                yield outside.replace("\n", "\\par ")
        elif text == "}":
            groups.pop()
            kept.append(text)
            if not groups:
                yield "".join(kept)
                kept = []
        elif word == "bin":
            at += max(0, int(token[2] or 0))
        elif word in _SKIPPED_GROUPS or text == "\\*":
            groups[-1] |= {"group"}
        elif word in _UNSEEN:
            groups[-1] = groups[-1] - {word} if token[2] == "0" else groups[-1] | {word}
        elif word == "plain":
            groups[-1] &= {"group"}
        elif word in ("fftype", "ffres", "ffdefres"):
            field[word] = int(token[2] or 0)
        elif "group" not in groups[-1] and (not groups[-1] or word in ("par", *_MARKS)):
            if field.get("fftype") == 1:
                result = field.get("ffres", _UNTOUCHED)
                kept.append(TICKED if (field.get("ffdefres") if result == _UNTOUCHED else result) else UNTICKED)
            field = {}
            size += len(text.strip("\r\n")) if text[0] != "\\" else word in (None, "u", "par", "line", "tab", "cell")
            check_size(size, source)
            kept.append(f"\\{word}{token[2] or ''} " if word and word not in _MARKS else _MARKS.get(word, text))
    if groups:
        raise ShallowcodeError(f"{source}: its RTF ends before its last brace, so it was cut short")
