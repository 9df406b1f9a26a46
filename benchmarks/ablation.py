"""The default model's `codes` F1 without each of its parts. Each variant is trained on three quarters of `kb/notes`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import shallowcode
from benchmarks.data import f1_with_interval, parser_for, print_header, print_row, scratch, split_off
from scripts.build_default_model import SETTINGS, build
from scripts.written_notes import written_notes
from shallowcode.problems.selector import Selector
from shallowcode.store.models import load_model, save_model
from shallowcode.text.assertion import Assertion, Assertions

_assertion_of = Assertions.of


def _always_present(self: Assertions, words: Sequence[int]) -> Assertion | None:
    return _assertion_of(self, words) and Assertion("present", "patient", False, ())


def drop_selector(folder: Path) -> None:
    """A code then scores as its best fact does."""
    model, manifest = load_model(folder)
    plain = Selector(guidelines=True, threshold=model.classifiers.threshold)
    save_model(replace(model, selector=plain), manifest.card, folder, with_index=False)


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    notes, held_out = split_off(written_notes("notes"), 4)
    codiesp = shallowcode.read_corpus(data.codiesp_train)
    print_header("Model", "ACI train", "Held-out `kb/notes`")
    with scratch() as folder:

        def report(name: str) -> None:
            scores = (shallowcode.evaluate(gold, model=folder) for gold in (data.aci_train, held_out))
            print_row(name, *(f1_with_interval(figures, "codes") for figures in scores))

        build(folder, notes, codiesp)
        report("Whole")
        drop_selector(folder)
        report("Without the selector")
        build(folder, notes, codiesp, lexicon=False)
        report("Without the lexicon")
        with patch.object(Assertions, "of", _always_present):
            build(folder, notes, codiesp)
            report("Without assertion")
        build(folder, notes, codiesp, settings=replace(SETTINGS, guidelines=False))
        report("Without the guidelines")
