"""What `--model` names in `evaluate` and `compare`: a model, half of a fused one, or another system's results."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from shallowcode.api.concepts import Sources
from shallowcode.api.loading import Opened, open_model
from shallowcode.api.reading import Corpus, CorpusOptions, corpus_reading, gather
from shallowcode.codesets.releases.labels import in_base_release, in_labels_release
from shallowcode.deep.codes import built_in_for
from shallowcode.deep.fusion import DEEP_HALF
from shallowcode.errors import ShallowcodeError
from shallowcode.evaluation.items import Gives, Pair
from shallowcode.evaluation.outside import Cut, Outside
from shallowcode.evaluation.runs import Run, Training
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.formats.predictions.matching import matched
from shallowcode.formats.predictions.reading import read_predictions
from shallowcode.notes.dates import as_of
from shallowcode.records import ModelInfo, Note
from shallowcode.store.manifest import FUSION, MANIFEST, SHALLOW, corpora_of, digest, kind_of
from shallowcode.store.models import locate
from shallowcode.store.notes_used import read_notes_used
from shallowcode.terminology.concepts import Terminology, bare
from shallowcode.terminology.options import parted
from shallowcode.terminology.sources import read_sources

HALVES = (SHALLOW, DEEP_HALF)
KB_IS_FOR_FILES = "a model has its own terminology, so --kb is for a file of results"

_OF_FILES = ("id", "codes", "sheet", "threshold")
_ICD9 = re.compile(r"\d{3,5}")


class Entrant(NamedTuple):
    """`options` follow the path, as in `results.csv#codes=gpt` and `fused#half=deep`."""

    path: Path
    options: Mapping[str, str]
    is_model: bool

    @property
    def name(self) -> str:
        return self.path.resolve().name + "".join(f"#{key}={value}" for key, value in self.options.items())

    @property
    def is_fused(self) -> bool:
        return self.is_model and not self.options and (self.path / FUSION).is_file()


def labelled_notes(
    corpus: Corpus, types: Collection[str] | None, reading: CorpusOptions, day: date | None = None
) -> tuple[list[Note], list[str]]:
    """Those that can be scored, and the names of their files as a model's card would give them."""
    notes, paths = gather(corpus, types, reading)
    labelled = [note for note in notes if note.facts is not None or note.codes is not None]
    return in_labels_release([as_of(note, day) for note in labelled] if day else labelled), [
        Path(path).resolve().name for path in paths
    ]


def notes_as_known(run: Run) -> list[Note]:
    """Its notes with their labels in the release of its terminology, unless its model keeps to that one."""
    notes = [pair.note for pair in run.pairs]
    return notes if run.info.terminologies == run.terminology.releases else in_base_release(notes, run.terminology)


def entrant_of(given: str | Path) -> Entrant:
    path, listed = parted(str(given))
    options = {key: ",".join(values) for key, values in listed.items()}
    try:
        path = locate(str(path) if options else given)
    except ShallowcodeError as error:
        if not path.is_file():
            raise ShallowcodeError(f"{error}, nor a file of results") from None
    if not (path / MANIFEST).is_file():
        if options.keys() - set(_OF_FILES):
            raise ShallowcodeError(f"{given}: results take only the options #{'=, #'.join(_OF_FILES)}=")
        return Entrant(path, options, is_model=False)
    kind_of(path)
    if options and not ((path / FUSION).is_file() and options in [{"half": half} for half in HALVES]):
        raise ShallowcodeError(
            f"{given}: only a fused model takes an option, which is #half={' or #half='.join(HALVES)}"
        )
    return Entrant(path, options, is_model=True)


def open_entrant(entrant: Entrant, lexicon: str | Path | None = None) -> Opened:
    half = entrant.options.get("half")
    return open_model(entrant.path / DEEP_HALF if half == DEEP_HALF else entrant.path, lexicon, fused=not half)


def run_of(entrant: Entrant, opened: Opened, pairs: list[Pair], cost: Mapping[str, float | None]) -> Run:
    halves = {SHALLOW: entrant.path, DEEP_HALF: entrant.path / DEEP_HALF}
    folders = halves.items() if entrant.is_fused else [(None, halves[entrant.options.get("half", SHALLOW)])]
    training = tuple(Training(half, read_notes_used(folder), corpora_of(folder)) for half, folder in folders)
    gives = Gives(facts=opened.kind != "deep")
    return Run(opened.info, opened.kind, pairs, opened.terminology, opened.seen(), cost, gives, training)


def read_outside(
    entrant: Entrant, name: str, notes: Sequence[Note], cut: Cut, types: Collection[str] | None, options: CorpusOptions
) -> Outside:
    """`--codes-column` and `--sheet` are about the corpus, and might make its labels pass for results."""
    reading, given = corpus_reading(types, options), entrant.options
    reading = replace(reading, codes_column=given.get("codes"), sheet=given.get("sheet"), text_column=None, notes=None)
    if "id" in given:
        reading = replace(reading, id_column=given["id"], by=None)
    if "threshold" in given:
        try:
            cut = cut._replace(threshold=float(given["threshold"]))
        except ValueError:
            raise ShallowcodeError(f"{name}: the threshold is a number, such as 0.5") from None
    results = matched(notes, read_predictions(entrant.path, reading), name)
    version = digest(entrant.path)[:12] if entrant.path.is_file() else ""
    return Outside(ModelInfo(name=name, version=version, terminologies={}), notes, results, cut)


def terminology_for(kb: Sources, notes: Sequence[Note], runs: Iterable[Run] = ()) -> Terminology:
    """For results from a file: `kb`, or else the largest of the models', or else the built-in ICD of the labels.

    A deep model knows only its training codes, so it cannot tell which are invented.
    """
    if kb:
        return read_sources(recipe_for([kb] if isinstance(kb, str | Path) else kb).sources)
    if known := [run.terminology for run in runs if run.kind != "deep"]:
        return max(known, key=lambda terminology: len(terminology.concepts))
    labels = [label for note in notes for label in (*(note.facts or ()), *(note.codes or ()))]
    systems = built_in_for(labels)
    if "icd9" in systems or 2 * sum(not x.system and bool(_ICD9.fullmatch(bare(x.code))) for x in labels) > len(labels):
        return open_model("icd9").terminology
    return open_model("icd10").terminology if systems else Terminology([], {})
