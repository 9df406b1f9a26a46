"""Concepts F1 on NCBI dev against the number of labelled notes, for each kind of label. Needs matplotlib."""

import random
from pathlib import Path

from matplotlib.figure import Figure

import shallowcode
from benchmarks.data import Data, parser_for, percent, print_header, print_row, scratch

SIZES = (20, 50, 150, 592)
STYLES = {"span": "o-", "sentence": "s--", "document": "^:"}


def measure(data: Data) -> dict[str, list[float]]:
    notes = shallowcode.read_corpus(data.ncbi_train)
    random.Random(0).shuffle(notes)
    curves: dict[str, list[float]] = {level: [] for level in STYLES}
    print_header("Notes", *curves)
    for size in SIZES:
        for level, curve in curves.items():
            with scratch() as folder:
                shallowcode.train(notes[:size], kb=data.medic, labels=level, out=folder / "model")
                curve.append(shallowcode.evaluate(data.ncbi_dev, model=folder / "model")["concepts"]["f1"])
        print_row(size, *(percent(curve[-1]) for curve in curves.values()))
    return curves


def plot(curves: dict[str, list[float]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for level, curve in curves.items():
        axes.plot(SIZES, [100 * f1 for f1 in curve], STYLES[level], label=f"--labels {level}")
    axes.set(
        xscale="log", xlabel="Labelled notes (log scale)", ylabel="Concepts F1 (%)", title="NCBI disease, dev split"
    )
    axes.set_xticks(SIZES, map(str, SIZES))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--out", type=Path, default=Path("docs/learning-curve.png"))
    options = parser.parse_args()
    plot(measure(options.data), options.out)
