"""What every kind of table shares: rows by column name, and finding the header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from shallowcode.errors import ShallowcodeError

HEADER_WITHIN = 20

_LONGEST_NAME = 64

# How well some cells would serve as the header. 0 is not at all, and below 1 they may as well be a title or data.
Rating = Callable[[Sequence[str]], float]


class Row(NamedTuple):
    """`cells` lacks the columns that a short line does not reach. With an `error`, they are a best guess.

    `may_go_on` marks a line of text whose last cell has no quotes, so that a line break in it would end the row.
    """

    where: str
    number: int
    cells: dict[str, Any]
    error: str | None = None
    may_go_on: bool = False


class Table(NamedTuple):
    """`source` names it in messages, and `stem` in the ids of notes that have none."""

    source: str
    stem: str
    names: list[str]
    rows: Iterator[Row]


class Rounded(str):
    """A number of which a spreadsheet kept the first 15 digits."""


def folded(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def best_header(rows: Sequence[Sequence[str]], rate: Rating) -> int | None:
    """Of equally rated rows the first, except that a lone cell, as a title is, yields to several."""
    widths = list(map(width_of, rows))
    ratings = {at: rating for at, cells in enumerate(rows) if (rating := rate(cells))}
    fit = [at for at, rating in ratings.items() if rating >= 1 or _lies_like_a_header(widths, at)]
    return max(fit, key=lambda at: (ratings[at], widths[at] > 1), default=None)


def _lies_like_a_header(widths: Sequence[int], at: int) -> bool:
    """Whether a row's width fits a header. A data row has one as wide above it; a title has a wider one below."""
    if widths[at] > 1:
        return max(widths[:at], default=0) < widths[at]
    return not any(widths[:at]) and next(filter(None, widths[at + 1 :]), 1) == 1


def width_of(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def is_numbered(cell: str) -> bool:
    """One word with a digit in it, as most ids are."""
    return len(cell.split()) == 1 and any(map(str.isdigit, cell))


def names_in(header: Sequence[str]) -> list[str]:
    """Distinct names, up to the last column that has one. A repeated name gains a `*`, which `folded` ignores."""
    cells = [cell.strip() for cell in header]
    while cells and not cells[-1]:
        cells.pop()
    uses: Counter[str] = Counter()
    names = []
    for number, cell in enumerate(cells, 1):
        names.append(cell + "*" * uses[cell] if cell else unnamed(number))
        uses[cell] += 1
    return names


def unnamed(number: int) -> str:
    return f"column {number}"


def by_name(names: Sequence[str], cells: Sequence[str]) -> dict[str, Any]:
    """A column without a name counts only where it holds something."""
    return {
        name: cell
        for number, (name, cell) in enumerate(zip(names, cells, strict=False), 1)
        if cell or name != unnamed(number)
    }


def is_filler(cells: Sequence[str], header: Sequence[str]) -> bool:
    """An empty row, or the header once more."""
    return not width_of(cells) or (len(cells) == len(header) and all(map(_is_same_name, cells, header)))


def _is_same_name(cell: str, name: str) -> bool:
    return len(cell) <= len(name) + 2 and cell.strip().lower() == name.strip().lower()


def refuse_second_header(cells: Sequence[str], header: Sequence[str], rate: Rating, where: str) -> None:
    """Tables that were pasted together may have other columns, or the same in another order."""
    if all(len(cell) <= _LONGEST_NAME and not cell[:1].isdigit() for cell in cells) and width_of(cells) > 1:
        shared = {folded(cell) for cell in cells} & {folded(name) for name in header} - {""}
        if len(shared) > 1 or rate(cells) >= max(2, rate(header)):
            raise ShallowcodeError(
                f"{where}: a second header, with other columns than the first; the rows below it are not read. "
                "Save each table as a file of its own"
            )
