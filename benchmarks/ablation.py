"""The default model on the dev reports, without each of its parts.

A part is switched off in the finished model, so the others have not learned to make up for it. With `--train`, two more
variants are trained from the start, which takes as long as the default model does.
"""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import shallowcode
from benchmarks.data import Data, parser_for, percent, print_header, print_row, scratch
from scripts.build_default_model import SETTINGS, build
from scripts.reports import labelled_rows, rows_of, usage_in
from scripts.written_notes import written_notes
from shallowcode.coder.coder import Coder, Options
from shallowcode.coder.engine import ShallowEngine
from shallowcode.coder.model import Model
from shallowcode.codesets.icd import IcdGuidelines
from shallowcode.learn.arrays import Array
from shallowcode.problems.candidates import Candidates
from shallowcode.problems.ranker import Ranker
from shallowcode.store.models import DEFAULT_MODEL, load_model, locate
from shallowcode.text.assertion import Assertion

_chances = Ranker.chances


def first_code_only(ranker: Ranker, candidates: Candidates) -> Array:
    """Each problem keeps the code of its facts."""
    return _chances(ranker, candidates) * candidates.table.columns["is_first"]


def without_selector(model: Model) -> Model:
    """A code then scores as its best fact does."""
    plain = replace(model.selector, refinements=(), first=None, threshold=model.classifiers.threshold)
    return replace(model, selector=plain)


def report(name: str, scores: dict[str, Any]) -> None:
    rates = (percent(scores["diagnoses"][key]) for key in ("precision", "recall", "f1"))
    print_row(name, *rates, percent(scores["first"]))


def switched_off(data: Data) -> None:
    model, info = load_model(locate(DEFAULT_MODEL))[0], shallowcode.load().info
    always_present = Assertion("present", "patient", False, ())
    variants = {
        "Whole": (model, nullcontext()),
        "Without the ranker": (model, patch.object(Ranker, "chances", first_code_only)),
        "Without the selector": (without_selector(model), nullcontext()),
        "Without the hard rules": (model, patch.object(IcdGuidelines, "settle", lambda _, case, scored, sure: scored)),
        "Without assertion": (model, patch("shallowcode.text.document.decide", return_value=always_present)),
    }
    notes, labels = data.dev_reports().items(), rows_of(data.report_labels)
    for name, (variant, change) in variants.items():
        with change:
            coded = Coder(ShallowEngine(variant, Options()), info, Options()).pipe(notes)
            report(name, data.score_records(labels, (note.to_dict() for note in coded)))


def trained(data: Data) -> None:
    codiesp = shallowcode.read_corpus(data.codiesp_train)
    sources = written_notes("notes"), codiesp, labelled_rows(data.reports), usage_in(data.usage)
    with scratch() as folder:
        build(folder / "model", *sources, lexicon=False)
        report("Trained without the lexicon", data.score_reports(folder / "model"))
        build(folder / "model", *sources, settings=replace(SETTINGS, guidelines=False))
        report("Trained without the guidelines", data.score_reports(folder / "model"))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--train", action="store_true", help="also train without the lexicon, and the guidelines")
    options = parser.parse_args()
    print_header("Model", "Precision", "Recall", "Diagnoses F1", "First diagnosis")
    switched_off(options.data)
    if options.train:
        trained(options.data)
