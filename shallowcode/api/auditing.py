"""Auditing the code sets of notes or claims against a reference."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from shallowcode.api.concepts import Sources
from shallowcode.api.reading import Corpus, CorpusOptions, corpus_reading, parts_of, read_corpus, texts_named
from shallowcode.deep.codes import built_in_for
from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.files.tables.writing import KINDS, write_table
from shallowcode.formats.claims import read_claims
from shallowcode.formats.corpora.reading import NoCorpusError, read_labelled
from shallowcode.formats.destination import check_out, format_of, new_file
from shallowcode.hyperbolic.audit import findings
from shallowcode.hyperbolic.recipe import METHODS
from shallowcode.notes.options import Reading
from shallowcode.records import Label, Note, whole_labels
from shallowcode.review.project import is_database
from shallowcode.terminology.options import parted
from shallowcode.terminology.sources import read_sources

_COLUMNS = dict.fromkeys(("id", "code", "system", "name"), str) | {"fit": float, "reason": str, "excludes1": str}


def audit(
    corpus: Corpus,
    *,
    reference: Corpus,
    kb: Sources = (),
    method: str = METHODS[0],
    out: str | Path | None = None,
    types: Collection[str] | None = None,
    seed: int = 0,
    **reading: Unpack[CorpusOptions],
) -> list[dict[str, Any]]:
    """A row for each code of each note, the least consistent first. The options are those of `shallowcode audit`."""
    if method not in METHODS or seed < 0:
        raise ShallowcodeError(f"--method is {' or '.join(METHODS)}, and --seed is not negative")
    parts, sources = (parts_of(corpus), parts_of(reference)), [kb] if isinstance(kb, str | Path) else kb
    kind = format_of(Path(out or ""), {f".{name}": name for name in KINDS})
    if out is not None:
        if not kind:
            raise ShallowcodeError(f"{out}: expected an ending of {', '.join(KINDS)}")
        inputs = [part for side in parts for part in side if not isinstance(part, Note)]
        check_out(
            Path(out), [*inputs, *texts_named(reading), *(parted(str(source))[0] for source in sources)], folder=False
        )
    notes, known = (_code_sets(side, types, reading) for side in parts)
    labels = [label for note in (*notes, *known) for label in whole_labels(note) or ()]
    terminology = read_sources(recipe_for(sources or ["icd10", *built_in_for(labels)]).sources)
    rows = findings(notes, known, terminology, method, seed)
    if out is not None and kind:
        with new_file(Path(out)) as file:
            write_table(file, kind, _COLUMNS, (row | {"excludes1": "; ".join(row["excludes1"])} for row in rows))
    return rows


def _code_sets(parts: list[str | Path | Note], types: Collection[str] | None, options: CorpusOptions) -> list[Note]:
    """A claim's rows may lie in several tables, as its diagnoses and its procedures often do."""
    reading, notes = replace(corpus_reading(types, options), textless=not options.get("notes")), []
    claims: dict[str, list[Label]] = {}
    for part in parts:
        if isinstance(part, Note):
            notes.append(part)
        elif is_database(Path(part)):
            notes += read_corpus(part)
        elif (found := read_claims(Path(part), reading)) is not None:
            for name, labels in found.items():
                claims.setdefault(name, []).extend(labels)
        else:
            notes += _corpus(Path(part), reading)
    notes += [Note(name, "", codes=tuple(labels)) for name, labels in claims.items()]
    if not any(map(whole_labels, notes)):
        source = ", ".join(str(path) for path in parts if not isinstance(path, Note))
        raise ShallowcodeError(f"{source or 'the corpus'}: holds no codes")
    return notes


def _corpus(path: Path, reading: Reading) -> list[Note]:
    """Read a corpus. If that fails, try without the column options, which may be meant for the other input."""
    try:
        return read_labelled(path, reading)
    except NoCorpusError:
        return read_labelled(path, replace(reading, id_column=None, codes_column=None))
