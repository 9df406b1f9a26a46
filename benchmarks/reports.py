"""Accuracy on real reports: the dev labels, cross-validation, a learning curve, and the agreement of two labellings."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import shallowcode
from benchmarks.data import (
    Data,
    percent,
    precision_and_recall,
    print_header,
    print_row,
    run_tables,
    scratch,
)
from scripts.build_default_model import build
from scripts.reports import Row, labelled_rows, rows_of, usage_in
from scripts.written_notes import written_notes
from shallowcode.codesets.choice import selection_for
from shallowcode.problems.mentions import CaseBatch
from shallowcode.problems.selector import chosen
from shallowcode.resources import DATA
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.training.new_model import Trained

_CURVE = (0, 100, 400)


def dev(data: Data) -> None:
    scores = data.score_reports("icd10")
    print_diagnoses("Dev", scores)
    print_header("Procedures", "Labels", "Precision", "Recall", "F1")
    for name, found in {"Whole codes": scores["procedures"], "First four characters": scores["operations"]}.items():
        print_row(name, found["labels"], *precision_and_recall(found), percent(found["f1"]))


def folds(data: Data) -> None:
    """Trains the default model again. Each report is coded by wording and trees that did not come from it."""
    rows = labelled_rows(data.reports)
    with scratch() as folder:
        codiesp = shallowcode.read_corpus(data.codiesp_train)
        trained = build(folder / "model", written_notes("notes"), codiesp, rows, usage_in(data.usage))
    real = [row for row in rows if "written" not in row]
    scores = data.score_records(real, held_out_records(trained, real))
    print_diagnoses("Cross-validated", scores)
    print_row("Labels among the candidates", percent(candidate_recall(trained, real)))
    kinds = sorted((name for name in scores if name.startswith("kind ")), key=lambda name: -scores[name]["f1"])
    print_header("Diagnoses F1", *(name.removeprefix("kind ").capitalize() for name in kinds))
    print_row("Cross-validated", *(percent(scores[name]["f1"]) for name in kinds))
    print_row("Labels", *(f"{scores[name]['labels']:,}" for name in kinds))


def held_out_records(trained: Trained, rows: Sequence[Row]) -> Iterator[dict[str, Any]]:
    selector, ids = trained.model.selector, {row["text"]: row["id"] for row in rows}
    selection = selection_for(selector, trained.model.index)
    for example, proposals in zip(trained.fitted.examples, trained.fitted.selected, strict=True):
        if example.case.text in ids:
            given = chosen(proposals, selector.threshold, selector.least_alone)
            ordered = selection.ordered(example.case, given)
            codes = [{"code": p.code, "system": p.system, "score": p.score} for p in ordered]
            yield {"id": ids[example.case.text], "codes": codes}


def candidate_recall(trained: Trained, rows: Sequence[Row]) -> float:
    """The share of required diagnoses that the ranker is offered, or that the hard rules can make."""
    selection, texts = selection_for(trained.model.selector, trained.model.index), {row["text"] for row in rows}
    concepts, met = trained.model.index.terminology.concepts, list[bool]()
    for example, settled in zip(trained.fitted.examples, trained.fitted.selected, strict=True):
        if (case := example.case).text not in texts:
            continue
        proposals = selection.first_proposals(case)
        candidates = selection.candidates(CaseBatch([case]), [proposals])
        offered = {(SYSTEM, concepts[at].code) for at in (candidates.concept.tolist() if candidates else ())}
        offered.update((proposal.system, proposal.code) for proposal in (*proposals, *settled))
        required = (label.codes for label in example.labels if not label.optional)
        met += [not codes.isdisjoint(offered) for codes in required if min(codes)[0] == SYSTEM]
    return sum(met) / len(met)


def curve(data: Data) -> None:
    """The default model with only some of the real reports. All else that it learns from stays."""
    rows, codiesp = labelled_rows(data.reports), shallowcode.read_corpus(data.codiesp_train)
    real, written = ([row for row in rows if ("written" in row) == wanted] for wanted in (False, True))
    random.Random(0).shuffle(real)
    runs = []
    for size in _CURVE:
        with scratch() as folder:
            build(folder / "model", written_notes("notes"), codiesp, real[:size] + written, usage_in(data.usage))
            runs.append(data.score_reports(folder / "model"))
    print_header("Real reports", *map(str, _CURVE))
    for title, measure in {"Diagnoses F1": "diagnoses", "Strict F1": "strict"}.items():
        print_row(title, *(percent(scores[measure]["f1"]) for scores in runs))


def agreement(data: Data) -> None:
    """The second labelling's required codes, scored as if they were the product's."""
    second = rows_of(DATA / "kb/reports/mtsamples-second.jsonl")
    ids, records = {row["id"] for row in second}, []
    for row in second:
        diagnoses = sorted(row["codes"], key=lambda label: label != row["first"])
        codes = [{"code": label.split("|")[0], "system": SYSTEM} for label in diagnoses]
        codes += [{"code": label.split("|")[0], "system": "icd10pcs"} for label in row.get("procedures", ())]
        records.append({"id": row["id"], "codes": codes})
    first = [row for row in rows_of(DATA / "kb/reports/mtsamples.jsonl") if row["id"] in ids]
    scores = data.score_records(first, records)
    print_header("Reports", "Diagnoses F1", "Strict F1", "Same first diagnosis", "Procedures F1")
    diagnoses, strict, procedures = (scores[measure]["f1"] for measure in ("diagnoses", "strict", "procedures"))
    print_row(len(first), *map(percent, (diagnoses, strict, scores["first"], procedures)))


def print_diagnoses(title: str, scores: dict[str, Any]) -> None:
    print_header("Measure", title)
    print_row("Labels", f"{scores['diagnoses']['labels']:,}")
    print_row("Diagnoses F1", percent(scores["diagnoses"]["f1"]))
    print_row("… precision, recall", ", ".join(precision_and_recall(scores["diagnoses"])))
    print_row("Strict F1", percent(scores["strict"]["f1"]))
    print_row("F1 at three characters", percent(scores["categories"]["f1"]))
    print_row("Right first diagnosis", percent(scores["first"]))
    print_row("Notes left empty", percent(scores["empty"]))
    print_row(
        "Precision from score 0.9, and the labels that this covers", " on ".join(precision_and_recall(scores["sure"]))
    )


if __name__ == "__main__":
    run_tables(__doc__, dev, folds, curve, agreement)
