"""What `train --from` makes of twenty labelled notes. Each row has three draws of them, and no test split is used."""

import random
from collections.abc import Sequence
from pathlib import Path

import shallowcode
from benchmarks.data import parser_for, percent, print_header, print_row, scratch

_NOTES = 20
_DRAWS = 3


def compare(name: str, base: Path | str, notes: Sequence[shallowcode.Note], measure: str, level: str | None) -> None:
    """Adapt to twenty of the notes, and score both models on the others."""
    cells = []
    for seed in range(_DRAWS):
        shuffled = random.Random(seed).sample(notes, len(notes))
        with scratch() as adapted:
            shallowcode.train(shuffled[:_NOTES], from_model=base, labels=level, out=adapted)
            scores = (shallowcode.evaluate(shuffled[_NOTES:], model=model) for model in (base, adapted))
            cells.append(" → ".join(percent(figures[measure]["f1"]) for figures in scores))
    print_row(name, measure, *cells)


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    print_header("Model and local notes", "F1 of", *(f"Draw {number + 1}" for number in range(_DRAWS)))
    visits = [note for note in shallowcode.read_corpus(data.aci_train) if note.codes is not None]
    compare("`icd10`, ACI train", "icd10", visits, "codes", None)
    compare("`icd10`, CodiEsp dev", "icd10", shallowcode.read_corpus(data.codiesp_dev), "codes", None)
    with scratch() as ncbi:
        shallowcode.train(data.ncbi_train, kb=data.medic, out=ncbi)
        for level in ("span", "document"):
            compare(
                f"NCBI, its dev split's {level} labels", ncbi, shallowcode.read_corpus(data.ncbi_dev), "concepts", level
            )
