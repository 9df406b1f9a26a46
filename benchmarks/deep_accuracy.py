"""Shallow, PLM-ICD (flat, hierarchical, hyperbolic) and fused on CodiEsp English dev, tuned on a fifth of train."""

import logging
import time
from collections.abc import Callable
from pathlib import Path

import shallowcode
from benchmarks.data import Data, parser_for, percent, print_header, print_row, split_off

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MODELS = ("shallow", "flat", "hierarchical", "hyperbolic", "fused")


def trainer(name: str, data: Data, work: Path) -> Callable[[], object]:
    notes, held_out = split_off(shallowcode.read_corpus(data.codiesp_train), 5)
    shared = {"dev": held_out, "out": work / name, "kb": "icd10"}
    if name in ("shallow", "fused"):
        return lambda: shallowcode.train(notes, **shared, deep=work / "hierarchical" if name == "fused" else None)
    hierarchy = "icd10" if name == "hierarchical" else None
    embedding = work / "icd10-embedding" if name == "hyperbolic" else None
    if embedding and not embedding.exists():
        shallowcode.embed("icd10", out=embedding)
    return lambda: shallowcode.train_deep(
        notes, **shared, encoder=ENCODER, hierarchy=hierarchy, embedding=embedding, epochs=5, learning_rate=1e-4
    )


def report(data: Data, work: Path) -> None:
    notes, _ = split_off(shallowcode.read_corpus(data.codiesp_train), 5)
    found = shallowcode.compare(
        data.codiesp_dev, [work / name for name in MODELS], train=notes, report=work / "report.html"
    )
    bands = list(found["models"][0]["by_frequency"])
    print_header("Model", "Micro-F1", "Macro-F1", "MAP", *bands, "Procedures", "Words per CPU second", "Peak MB")
    for entry in found["models"]:
        level, interval = entry["note_level"], "–".join(map(percent, entry["intervals"]["codes"]))
        figures = (level["macro_f1_per_code"], level["map"], *(row["f1"] for row in entry["by_frequency"].values()))
        cost = (round(entry["cost"][key]) for key in ("words_per_cpu_second", "peak_mb"))
        print_row(
            entry["name"],
            f"{percent(level['micro_f1'])} ({interval})",
            *map(percent, figures),
            percent(entry["procedures"]["f1"]),
            *cost,
        )
    print("\nAlways guessing the commonest codes:", found["guessing"])
    print(*(row for row in found["differences"] if row["measure"] == "note_level"), sep="\n")


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=Path, required=True, help="holds the models; those that are there are kept")
    parser.add_argument("--only", choices=MODELS, nargs="+", help="train these, and stop")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("shallowcode").setLevel(logging.INFO)
    for model in options.only or MODELS:
        if not (options.work / model).exists():
            start = time.process_time()
            trainer(model, options.data, options.work)()
            print(f"Trained {model} in {(time.process_time() - start) / 60:.0f} CPU minutes.", flush=True)
    if not options.only:
        report(options.data, options.work)
