"""Tables of claims: no text, and codes in any number of rows and columns."""

import logging
import re
from collections.abc import Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import suffix_of
from shallowcode.files.tables.grid import Row, Table, folded
from shallowcode.files.tables.named import places
from shallowcode.files.tables.reading import DELIMITED, PARQUET, SHEETS, cell_text, tables_in
from shallowcode.files.tables.writing import restored
from shallowcode.formats.corpora.label_cells import codes_listed, filled
from shallowcode.formats.corpora.label_columns import has_offsets
from shallowcode.formats.corpora.mentions import label_for, system_named
from shallowcode.notes.columns import called, id_column, text_columns
from shallowcode.notes.options import Reading
from shallowcode.notes.rows import id_fault, id_in
from shallowcode.records import Label
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES

log = logging.getLogger(__name__)

_IDS = {"id": ("claimid", "clmid", "claimnumber", "claimno", "claimnum", "claim")}
_PARTS = {"system": ("system", "codesystem"), "version": ("icdversion",)}
_DIAGNOSIS, _PROCEDURE = "diagnos[ie]s|diag|dgns|dx", "procedures?|proc|prcdr|px|cpt|hcpcs"
_CODES = re.compile(
    r"(primary|principal|prncpal|secondary|other|admitting|admit|admtg|line)?(?=\D)(icd(9|10)?(cm|pcs)?)?"
    rf"({_DIAGNOSIS}|{_PROCEDURE}|cpthcpcs)?(icd(9|10)?)?\d*(codes?|cd)?(\d*|[a-l])"
)
_NAMED_AS_CODES = re.compile("code|cd|cpt|hcpcs")
_WORD = re.compile(r"\b[^\W\d]{3,}\b")
_ICD10 = re.compile(r"[A-Z]\d\d\.\w{1,4}\b")
# Many of these are also an ICD-10 code without its dot, as G0439 is.
_BILLED = {"cpt": re.compile(r"\d{4}[\dFTU]"), "hcpcs": re.compile(r"[A-V]\d{4}")}
_PLACEHOLDER = re.compile(r"\W*|0|none|\\n", re.IGNORECASE)
_SAMPLED_ROWS = 200


def read_claims(path: Path, reading: Reading) -> dict[str, list[Label]] | None:
    """Each claim's codes by its id. None if the file has no such table."""
    if not path.is_file() or suffix_of(path) not in (*DELIMITED, *SHEETS, *PARQUET, ".txt"):
        return None
    claims: dict[str, list[Label]] | None = None
    for table in tables_in(path, partial(_rating, reading=reading), encoding=reading.encoding, sheet=reading.sheet):
        claims, first = claims or {}, list(islice(table.rows, _SAMPLED_ROWS))
        (name, columns), parts = _layout(table, first, reading), places(table.names, _PARTS)
        log.info("%s: a claim for each %s, with codes from %s", table.source, name or "row", ", ".join(columns))
        for row in chain(first, table.rows):
            if error := row.error or id_fault(row, name):
                raise ShallowcodeError(error)
            labels = [label for column in columns for label in _labels(table, row, column, parts)]
            if labels and name and not id_in(row, name):
                raise ShallowcodeError(f"{row.where}: a row without a claim's id")
            claims.setdefault(restored(id_in(row, name)) or f"{table.source}:{row.number}", []).extend(labels)
    return claims


def _layout(table: Table, rows: Sequence[Row], reading: Reading) -> tuple[str | None, list[str]]:
    """The columns of the id and of the codes. Columns that the options name may be those of another table."""

    def mostly(pattern: re.Pattern[str], column: str) -> bool:
        cells = [cell for row in rows if not _PLACEHOLDER.fullmatch(cell := filled(cell_text(row.cells.get(column))))]
        return sum(bool(pattern.search(cell)) for cell in cells) > len(cells) / 2

    name, columns = _id(table.names, reading), _columns(table.names, reading)
    if reading.id_column and not called(table.names, reading.id_column):
        _report_lacking(table, reading.id_column, fatal=not name)
    named = _named(table.names, reading)
    for wanted, found in named.items():
        if not found:
            _report_lacking(table, wanted, fatal=any(named.values()))
    if any(named.values()):
        return name, columns
    # `diagnosis` may hold codes, or their names.
    columns = [
        column for column in columns if _NAMED_AS_CODES.search(folded(column)) or not mostly(_WORD, column)
    ] or columns
    if unread := [column for column in table.names if column not in (name, *columns) and mostly(_ICD10, column)]:
        log.warning("%s: not reading %s; name all columns of codes with --codes-column", table.source, unread[0])
    return name, columns


def _report_lacking(table: Table, column: str, *, fatal: bool) -> None:
    if fatal:
        raise ShallowcodeError(f"{table.source}: has no column {column}")
    log.warning("%s: has no column %s, so the usual names are used", table.source, column)


def _labels(table: Table, row: Row, column: str, parts: dict[str, str]) -> list[Label]:
    if id_fault(row, column):
        raise ShallowcodeError(f"{row.where}: a code was saved as a number and lost digits; save that column as text")
    system = system_named(id_in(row, parts.get("system")))
    if not system and ("icd9" in folded(column) or id_in(row, parts.get("version")) == "9"):
        # Without its dot, an ICD-9 code needs its column's or its file's name to say which kind it is.
        kinds = re.search(f"({_DIAGNOSIS})|{_PROCEDURE}", f"{column} {table.stem}".lower())
        system = None if not kinds else ICD9 if kinds[1] else ICD9_PROCEDURES
    codes = codes_listed(filled(cell_text(row.cells.get(column))), f"{row.where}, column {column}")
    codes = [code for code in codes if not _PLACEHOLDER.fullmatch(code)]
    if re.search("cpt|hcpcs", folded(column)):  # Spreadsheets drop the zeros of 00100.
        codes = [code.zfill(5) if code.isdecimal() else code for code in codes]
    billed = _BILLED if not system and re.search(_PROCEDURE, folded(column)) else {}
    return [
        label_for(code, next((name for name, shape in billed.items() if shape.fullmatch(code.upper())), system))
        for code in codes
    ]


def _rating(names: Sequence[str], reading: Reading) -> float:
    """How well these names serve as the header of a table of claims. A corpus's header rates 0.

    The results of `code` are a corpus, and so are spans, or one column of codes beside a text. Beside a claim's id or
    numbered columns of codes, a start and an end are dates and not spans.
    """
    given, columns = set(map(folded, names)), _columns(names, reading)
    if "evidencespans" in given or not columns:
        return 0
    if has_offsets(names) and not places(names, _IDS) and sum(folded(name)[-1:].isdigit() for name in columns) < 2:
        return 0
    if text_columns(names, reading) and len(columns) == 1 and not places(names, _IDS):
        return 0
    return 2 if _id(names, reading) else 0.5


def _id(names: Sequence[str], reading: Reading) -> str | None:
    named = id_column(names, reading) if reading.id_column else None
    return named or places(names, _IDS).get("id") or id_column([n for n in names if folded(n) != "rowid"], Reading())


def _named(names: Sequence[str], reading: Reading) -> dict[str, list[str]]:
    """The columns that each name of `--codes-column` may mean."""
    wanted = filter(None, map(str.strip, (reading.codes_column or "").split(",")))
    return {name: called(names, name) for name in wanted}


def _columns(names: Sequence[str], reading: Reading) -> list[str]:
    usual = (name for name in names if (match := _CODES.fullmatch(folded(name))) and any(match.group(2, 5, 8)))
    return list(chain.from_iterable(_named(names, reading).values())) or list(usual)
