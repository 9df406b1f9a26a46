"""The built-in model, PLM-ICD trained on the labelled reports, and their fusion, on the dev reports.

The built-in model has learned from every other labelled report, so the fusion is cross-validated within the dev
reports: each is coded with weights and a threshold that come from the other folds. No encoder trains on them.
"""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import shallowcode
from benchmarks.data import Data, parser_for, percent, print_header, print_row
from benchmarks.deep_corpus import alternatives, as_notes, billed, diagnoses, split
from scripts.reports import Row, labelled_rows, rows_of
from shallowcode import Code, Note
from shallowcode.coder.coder import Options
from shallowcode.coder.engine import ShallowEngine
from shallowcode.deep.calibration import Calibration
from shallowcode.deep.fusing import fit_fusion
from shallowcode.deep.fusion import Fuser
from shallowcode.deep.offers import Offered, Offers
from shallowcode.deep.recipe import SMALL_ENCODER
from shallowcode.deep.scoring import DeepEngine, scored
from shallowcode.deep.store import DeepModel, load_deep
from shallowcode.evaluation.measures import Compared, interval, prf
from shallowcode.evaluation.note_level import calibration_error
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.problems.selector import Selection
from shallowcode.store.models import DEFAULT_MODEL, load_model, locate
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.training.reports import LabelledCase

_FOLDS = 10
_RAW = "… before calibration"
# By a label's training notes, from the first number to before the second.
_BANDS = {"Never seen": (0, 1), "1 to 9 notes": (1, 10), "10 or more": (10, np.inf)}

Given = Sequence[Sequence[Code]]


def train(data: Data, folder: Path, encoder: str, epochs: int) -> None:
    start, (learned, tuning) = time.process_time(), split(labelled_rows(data.reports))
    shallowcode.train_deep(
        as_notes(learned, learned),
        dev=as_notes(tuning, learned),
        out=folder,
        kb="icd10",
        encoder=encoder,
        epochs=epochs,
        batch_size=4,
        learning_rate=2e-4,
        dropout=False,
    )
    print(f"Trained in {(time.process_time() - start) / 60:.0f} CPU minutes.", flush=True)


class Witness:
    """A second scorer that changes nothing, and keeps what a fusion is fitted on."""

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.seen: list[tuple[Selection, Case, Sequence[Proposal]]] = []

    def __call__(
        self, selection: Selection, _: Sequence[Note], cases: Sequence[Case], proposals: Sequence[Sequence[Proposal]]
    ) -> list[list[Proposal]]:
        self.seen += [(selection, *pair) for pair in zip(cases, proposals, strict=True)]
        return list(map(list, proposals))


def shallow_and_fused(deep: DeepModel, rows: Sequence[Row], notes: Sequence[Note]) -> tuple[Given, Given]:
    model, _ = load_model(locate(DEFAULT_MODEL))
    witness, offers = Witness(model.selector.threshold), Offers(deep.targets, model.index.terminology)
    shallow = [found.codes for found in ShallowEngine(model, Options(), witness)(notes)]
    examples: list[LabelledCase] = []
    offered: list[Offered] = []
    for row, note, (selection, case, proposals) in zip(rows, notes, witness.seen, strict=True):
        examples.append(LabelledCase(case, billed(row), fold=0))
        offered.append(offers(selection, case, proposals, scored(deep, [note])[0].scores))
    fused: list[Sequence[Code]] = [()] * len(notes)
    for fold in range(_FOLDS):
        others = [at for at in range(len(notes)) if at % _FOLDS != fold]
        fusion, _ = fit_fusion(selection, [examples[at] for at in others], [offered[at] for at in others])
        engine = ShallowEngine(model, Options(), Fuser(deep, model, fusion))
        fused[fold::_FOLDS] = [found.codes for found in engine(notes[fold::_FOLDS])]
    return shallow, fused


def deep_codes(deep: DeepModel, notes: Sequence[Note]) -> tuple[Given, Given]:
    """The codes that it gives, and the same with their scores before calibration."""
    start = time.process_time()
    given = [found.codes for note in notes for found in DeepEngine(deep, Options())([note])]
    words = sum(len(note.text.split()) for note in notes)
    print(f"PLM-ICD codes {words / (time.process_time() - start):,.0f} words per CPU second.")
    slope, intercept = deep.manifest.calibration
    undo = Calibration(1 / slope, -intercept / slope)
    return given, [[replace(code, score=float(undo(np.array(code.score)))) for code in codes] for codes in given]


def compared(rows: Sequence[Row], given: Given) -> Compared:
    return [
        diagnoses(row, (code.code for code in codes if code.system == SYSTEM))
        for row, codes in zip(rows, given, strict=True)
    ]


def error_of(rows: Sequence[Row], given: Given) -> float:
    """The calibration error of the reported diagnoses. An optional one counts neither way."""
    outcomes = [
        (code.score, right)
        for row, codes in zip(rows, given, strict=True)
        for code in codes
        if code.system == SYSTEM
        if (right := code.code in alternatives(row["codes"])) or code.code not in alternatives(row["optional"])
    ]
    return calibration_error(*np.array(outcomes).T) or 0.0


def print_tables(data: Data, rows: Sequence[Row], given: Mapping[str, Given], uses: Callable[[str], int]) -> None:
    results = {name: compared(rows, codes) for name, codes in given.items()}
    measures = ("Diagnoses F1", "Paired lead over shallow", "Precision", "Recall", "Procedures F1", "Calibration error")
    print_header("Model", *measures)
    for name, result in results.items():
        records = (
            {"id": row["id"], "codes": [{"code": code.code, "system": code.system} for code in codes]}
            for row, codes in zip(rows, given[name], strict=True)
        )
        judged, found = data.score_records(rows, records), prf(result)
        if judged["diagnoses"]["f1"] != found["f1"]:
            raise SystemExit(f"{name}: this and the independent scorer differ: {found}, {judged['diagnoses']}")
        f1 = f"{percent(found['f1'])} ({'–'.join(map(percent, interval(result)))})"
        lead = "" if name == "Shallow" else " to ".join(map(percent, interval(result, results["Shallow"])))
        figures = found["precision"], found["recall"], judged["procedures"]["f1"]
        print_row(name, f1, lead, *map(percent, figures), f"{error_of(rows, given[name]):.3f}")
    del results[_RAW]
    print_header("Recall, by PLM-ICD's training notes of the code", "Labels", *results)
    for band, (least, end) in _BANDS.items():
        met = [
            [label in found for wanted, found in result for label in wanted if least <= uses(label) < end]
            for result in results.values()
        ]
        print_row(band, len(met[0]), *(percent(float(np.mean(of_model))) for of_model in met))


def report(data: Data, folder: Path) -> None:
    deep, rows, texts = load_deep(folder), rows_of(data.report_labels), data.dev_reports()
    notes, uses = [Note(row["id"], texts[row["id"]]) for row in rows], {t.code: t.uses for t in deep.targets}
    (shallow, fused), (calibrated, raw) = shallow_and_fused(deep, rows, notes), deep_codes(deep, notes)
    given = {"Shallow": shallow, "PLM-ICD": calibrated, _RAW: raw, "Fused": fused}
    print_tables(data, rows, given, lambda label: max(uses.get(code, 0) for code in label.split("|")))
    strict = [{**row, "optional": []} for row in rows]
    before, after = (error_of(strict, codes) for codes in (raw, calibrated))
    print(f"\nWith optional codes as wrong, calibration takes PLM-ICD's error from {before:.3f} to {after:.3f}.")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="holds the deep model, whose training resumes there")
    parser.add_argument("--encoder", default=SMALL_ENCODER)
    parser.add_argument("--epochs", type=int, default=3)
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("shallowcode").setLevel(logging.INFO)
    if not (folder := options.work / "reports-deep").exists():
        train(options.data, folder, options.encoder, options.epochs)
    report(options.data, folder)
