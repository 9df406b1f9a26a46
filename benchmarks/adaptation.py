"""What `train --from` gains on a corpus with other habits, and what it costs elsewhere. No test split is used."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean

import shallowcode
from benchmarks.data import Data, percent, print_header, print_row, run_tables, scratch
from scripts.reports import labelled_rows
from shallowcode import CodedNote, Label, Note
from shallowcode.terminology.concepts import PCS, bare

_THRESHOLDS = (0.001, 0.005, 0.01, 0.02, *(step / 20 for step in range(1, 20)))
_DRAWS, _FOLDS = 3, 4


@contextmanager
def adapted(notes: Sequence[Note], base: Path | str = "icd10", level: str | None = None) -> Iterator[Path]:
    with scratch() as folder:
        shallowcode.train(notes, from_model=base, labels=level, out=folder)
        yield folder


def coded(notes: Sequence[Note], model: Path | str = "icd10", threshold: float | None = None) -> list[CodedNote]:
    return list(shallowcode.load(model, threshold=threshold).pipe(notes))


def f1(notes: Sequence[Note], results: Sequence[CodedNote], least: float = 0) -> float:
    """Of the diagnoses that score at least so much."""
    hits = items = 0
    for note, result in zip(notes, results, strict=True):
        wanted = {bare(label.code) for label in note.codes or () if label.system != PCS}
        given = {bare(code.code) for code in result.codes if code.system != PCS and code.score >= least}
        hits, items = hits + len(wanted & given), items + len(wanted) + len(given)
    return 2 * hits / items


def labelled_visits(data: Data) -> list[Note]:
    return [n for path in (data.aci_train, data.aci_valid) for n in shallowcode.read_corpus(path) if n.codes]


def print_gain(name: str, size: int, notes: Sequence[Note], draws: Sequence[float]) -> None:
    """The best threshold is chosen on the very notes that are scored, which no user could do."""
    ranked = coded(notes, threshold=0)
    best = max(f1(notes, ranked, least) for least in _THRESHOLDS)
    figures = (f1(notes, coded(notes)), best, mean(draws))
    print_row(name, size, *map(percent, figures), f"{percent(min(draws))}–{percent(max(draws))}")


def gains(data: Data) -> None:
    print_header("Corpus", "Notes", "Before", "Best threshold alone", "Adapted", "Range of draws")
    visits = labelled_visits(data)
    found = []
    for seed in range(_DRAWS):
        shuffled, scored, results = random.Random(seed).sample(visits, len(visits)), [], []
        for fold in range(_FOLDS):
            with adapted([note for at, note in enumerate(shuffled) if at % _FOLDS != fold]) as model:
                scored += shuffled[fold::_FOLDS]
                results += coded(shuffled[fold::_FOLDS], model)
        found.append(f1(scored, results))
    print_gain("ACI, cross-validated", len(visits) * (_FOLDS - 1) // _FOLDS, visits, found)
    cases, dev = shallowcode.read_corpus(data.codiesp_train), shallowcode.read_corpus(data.codiesp_dev)
    for size in (50, 150):
        found = []
        for seed in range(_DRAWS):
            with adapted(random.Random(seed).sample(cases, size)) as model:
                found.append(f1(dev, coded(dev, model)))
        print_gain("CodiEsp dev", size, dev, found)


def harm(data: Data) -> None:
    """Notes that all have one common code."""

    def having(notes: Sequence[Note], code: str, *, wanted: bool = True) -> list[Note]:
        return [note for note in notes if (bare(code) in {bare(label.code) for label in note.codes or ()}) == wanted]

    def only(notes: Sequence[Note], code: str) -> list[Note]:
        return [replace(note, codes=(Label(code=code),)) for note in notes]

    rows = [row for row in labelled_rows(data.reports) if "written" not in row]
    reports = [
        Note(
            row["id"],
            row["text"],
            codes=tuple(Label(code=c.split("|")[0]) for c in row["codes"] + row.get("optional", [])),
        )
        for row in rows
    ]
    visits = labelled_visits(data)
    cases, dev = shallowcode.read_corpus(data.codiesp_train), shallowcode.read_corpus(data.codiesp_dev)
    hypertensive, painful = having(reports, "I10")[:150], having(cases, "R52")
    trials = {
        "Reports with I10, all their labels": (hypertensive, "ACI", having(visits, "I10", wanted=False)),
        "The same, labelled with I10 alone": (only(hypertensive, "I10"), "ACI", visits),
        "CodiEsp cases with R52, all their labels": (painful, "CodiEsp dev", having(dev, "R52", wanted=False)),
        "The same, labelled with R52 alone": (only(painful, "R52"), "CodiEsp dev", dev),
        "Any CodiEsp cases": (random.Random(0).sample(cases, 150), "ACI", visits),
    }
    on_reports = cache(lambda model: percent(data.score_reports(model)["diagnoses"]["f1"]))
    print_header("Adapted on", "Notes", "Dev reports", "Other notes")
    for name, (notes, where, others) in trials.items():
        with adapted(notes) as model:
            elsewhere = " → ".join(percent(f1(others, coded(others, each))) for each in ("icd10", model))
            print_row(name, len(notes), f"{on_reports('icd10')} → {on_reports(model)}", f"{where}: {elsewhere}")


def terminology(data: Data) -> None:
    """From `kb build` on MEDIC."""
    notes = random.Random(0).sample(shallowcode.read_corpus(data.ncbi_train), 150)
    print_header("NCBI labels", "Before", "50 notes", "150 notes")
    with scratch() as base:
        shallowcode.build_model(data.medic, out=base)
        for level in ("span", "sentence", "document"):
            cells = [shallowcode.evaluate(data.ncbi_dev, model=base)["concepts"]["f1"]]
            for size in (50, 150):
                with adapted(notes[:size], base, level) as model:
                    cells.append(shallowcode.evaluate(data.ncbi_dev, model=model)["concepts"]["f1"])
            print_row(level, *map(percent, cells))


def cost(data: Data) -> None:
    notes = random.Random(0).sample(shallowcode.read_corpus(data.codiesp_train), 150)
    print_header("Notes", "CPU seconds", "Folder, MB", "`adaptation.json`, kB")
    start = time.process_time()
    with adapted(notes) as model:
        seconds, sizes = time.process_time() - start, {path.name: path.stat().st_size for path in model.iterdir()}
    print_row(len(notes), round(seconds), round(sum(sizes.values()) / 1e6), round(sizes["adaptation.json"] / 1e3))


if __name__ == "__main__":
    run_tables(__doc__, gains, harm, terminology, cost)
