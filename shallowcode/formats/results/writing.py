"""Joining the notes' pieces into the output of a named format."""

import datetime
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from shallowcode.formats.destination import format_of, new_file, new_folder
from shallowcode.formats.names import TABLE_ENDINGS
from shallowcode.formats.results.layout import Layout

Batches = Iterable[Iterable[Any]]


class OmopOptions(NamedTuple):
    """An Athena download for the concept ids, and the first row's `note_nlp_id`."""

    vocabulary: Path | None = None
    first_id: int = 1


def write_pieces(batches: Batches, out: Path | None, layout: Layout, *, omop: OmopOptions, day: datetime.date) -> None:
    """`day` is for the formats that carry a date."""
    if layout.form == "brat" and out:
        from shallowcode.formats.corpora.brat import write_brat

        with new_folder(out) as folder:
            write_brat(chain.from_iterable(batches), folder)
        return
    with new_file(out) as file:
        if layout.form != "table" and isinstance(file, io.TextIOWrapper):  # Data is the same on every terminal.
            file.reconfigure(encoding="utf-8", errors="replace", newline="")
        is_packed = out is not None and out.suffix.lower() == ".gz"  # There a flush would leave a mark.
        pieces = chain.from_iterable(batches) if is_packed else _flushing(batches, file)
        if layout.form in ("table", "jsonl"):
            file.writelines(pieces)
        elif layout.form == "bioc":
            from shallowcode.formats.corpora.bioc import write_bioc

            write_bioc(pieces, file, as_json=layout.as_json, day=day)
        elif layout.form == "omop":
            from shallowcode.formats.results.omop import read_vocabulary, write_omop

            concepts = read_vocabulary(omop.vocabulary) if omop.vocabulary else {}
            kind = (out and format_of(out, TABLE_ENDINGS)) or "csv"
            write_omop(chain.from_iterable(pieces), file, kind, concepts, day, omop.first_id)
        elif layout.form == "fhir":
            from shallowcode.formats.results.fhir.bundle import write_fhir

            write_fhir(pieces, file)
        elif layout.form == "html":
            from shallowcode.formats.results.page import write_page

            write_page(pieces, file)
        else:
            from shallowcode.formats.results.rows import write_rows

            write_rows(pieces, file, layout.form, layout.rows)


def _flushing(batches: Batches, file: TextIO) -> Iterator[Any]:
    """A reader gets each batch before the next one is waited for."""
    for batch in batches:
        yield from batch
        file.flush()
