"""The marks of forms and shorthand: signs before findings ("+cough, -fever"), and ticks in the columns of tables.

Each becomes a token that `kb/cues.tsv` knows, and keeps its offsets.
"""

import re
from functools import cache
from itertools import pairwise

import numpy as np

from shallowcode.learn.arrays import Array, kernel, stable_hash
from shallowcode.text import gaps
from shallowcode.text.phrases import Phrases
from shallowcode.text.tokens import CAPITALS, LOWER, REPLY, UPPER, Tokens, respell, spelt
from shallowcode.text.words import Word

_PLUS, _MINUS, _COMMA, _STOP, _COLON, _SEMICOLON = map(ord, "+-,.:;")
_LETTERS = LOWER | UPPER | CAPITALS
_VE = stable_hash("ve")
_YES = frozenset(("yes", "y", "present", "positive", "pos"))
_NO = frozenset(("no", "n", "absent", "negative", "neg", "denies"))
# The answers in such a column say when a condition began, and not whether there is one.
_ON_ADMISSION = frozenset(("poa", "present on admission"))
_TICK = re.compile(r"\[?[xX✓✔√☑☒■●•*]\]?|\([xX]\)")
_CELL = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_LONGEST_ROW = 300


def read_signs(tokens: Tokens, words: list[Word]) -> None:
    if _PLUS in tokens.mark or _MINUS in tokens.mark:
        signs = np.flatnonzero(_signs(tokens))
        respell(tokens, words, signs, [spelt("⊕" if mark == _PLUS else "⊖") for mark in tokens.mark[signs].tolist()])


@kernel
def _signs(tokens: Tokens) -> Array:
    """A plus or minus before a word is a sign in a run that has both, or in which a comma parts two minuses.

    A run ends at a full stop, or at a line that starts with no such mark.
    """
    mark, gap, size = tokens.mark, tokens.gap, len(tokens.mark)
    signs = np.zeros(size, np.bool_)
    first = pluses = minuses = 0
    listed = False
    for at in range(size + 1):
        candidate = at + 1 < size and mark[at] in (_PLUS, _MINUS) and _may_be_sign(tokens, at)
        if at == size or mark[at] == _STOP or (gap[at] >= gaps.LINE and not candidate):
            signs[first:at] &= listed or (pluses > 0 and minuses > 0)
            first, pluses, minuses, listed = at, 0, 0, False
        if candidate:
            listed |= at > 0 and mark[at - 1] == _COMMA and mark[at] == _MINUS and gap[at + 1] == gaps.NONE
            signs[at], pluses, minuses = True, pluses + (mark[at] == _PLUS), minuses + (mark[at] == _MINUS)
    return signs


@kernel
def _may_be_sign(tokens: Tokens, at: int) -> bool:
    """It is tied to the word after it alone, or else it opens its item."""
    if not tokens.shape[at + 1] & _LETTERS or tokens.form[at + 1] == _VE or tokens.gap[at + 1] >= gaps.LINE:
        return False
    opens = at == 0 or tokens.gap[at] >= gaps.LINE or tokens.mark[at - 1] in (_COMMA, _COLON, _SEMICOLON)
    answered = tokens.shape[at + 1] & REPLY > 0
    return not answered and (opens or (tokens.gap[at] > gaps.NONE and tokens.gap[at + 1] == gaps.NONE))


@cache
def _column_names() -> Phrases:
    return Phrases(sorted(_NO | _ON_ADMISSION))


def read_tables(text: str, tokens: Tokens, words: list[Word]) -> None:
    """A tick under "No" denies its row. Other ticks, empty boxes and answers under "POA" say nothing."""
    if not (tokens.gap == gaps.CELL).any() and "|" not in text:
        return
    lines = np.concatenate(([0], np.flatnonzero(tokens.gap[1:] >= gaps.LINE) + 1, [len(tokens.gap)]))
    named = set((np.searchsorted(lines, _column_names().every(tokens).first, "right") - 1).tolist())
    columns: list[tuple[int, int, str]] = []
    for line in range(min(named, default=len(lines)), len(lines) - 1):
        first, end = lines[line : line + 2]
        if tokens.gap[first] == gaps.BLANK_LINE or end - first > _LONGEST_ROW:
            columns = []
        if (columns or line in named) and end - first <= _LONGEST_ROW:
            start = text.rfind("\n", max(0, tokens.start[first] - _LONGEST_ROW), tokens.start[first]) + 1
            start = start or (0 if tokens.start[first] < _LONGEST_ROW else tokens.start[first])
            columns = _read_row(text[start : tokens.end[end - 1]], start, columns, tokens, words)


def _read_row(
    row: str, start: int, columns: list[tuple[int, int, str]], tokens: Tokens, words: list[Word]
) -> list[tuple[int, int, str]]:
    """The columns that hold from this row on: each one's count of separators, its offset and its name."""
    cells = [(len(re.findall(r"[|\t]", row[: cell.start()])), cell) for cell in _CELL.finditer(row)]
    names = [cell[0].lower().rstrip("?:") for _, cell in cells]
    adjacent = any({one, other} & _YES and {one, other} & _NO for one, other in pairwise(names))
    if adjacent or (len(names) > 1 and _ON_ADMISSION.intersection(names)):
        return [(count, cell.start(), name) for (count, cell), name in zip(cells, names, strict=True)]
    for (count, cell), written in zip(cells, names, strict=True) if columns else ():
        name = min(columns, key=lambda column: (abs(column[0] - count), abs(column[1] - cell.start())))[2]
        answer = name in _YES | _NO and (_TICK.fullmatch(written) or written in ("☐", "□", "[ ]", "[]", "○"))
        if answer or (name in _ON_ADMISSION and written in _YES | _NO):
            held = range(*np.searchsorted(tokens.start, (start + cell.start(), start + cell.end())))
            denies = name in _NO and _TICK.fullmatch(written)
            respell(tokens, words, held, [spelt("⊘" if denies else "∘")] * len(held))
    return columns
