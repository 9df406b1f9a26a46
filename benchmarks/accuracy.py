"""Accuracy on the held-out splits. Run it to report, and never to choose a setting."""

import time
from pathlib import Path
from typing import Any

import shallowcode
from benchmarks.data import Data, f1_with_interval, parser_for, percent, print_header, print_row, scratch


def trained(data: Data, corpus: Path, gold: Path, **options: Any) -> tuple[dict[str, Any], str]:
    """A new model's scores on `gold`, and the CPU time of its training."""
    with scratch() as folder:
        start = time.process_time()
        shallowcode.train(corpus, out=folder / "model", **options)
        seconds = time.process_time() - start
        return data.score(gold, folder / "model"), f"{seconds:.0f} s"


def facts(data: Data) -> None:
    runs = {
        f"NCBI test, {level} labels": (data.ncbi_train, data.ncbi_test, data.medic, data.ncbi_dev, level)
        for level in ("span", "sentence", "document")
    } | {"BioCreative VIII dev": (data.biocreative_train, data.biocreative_dev, "hpo", None, "span")}
    stages = {}
    print_header("Corpus", "Concepts F1", "Strict mentions F1", "Discontinuous recall", "Calibration error", "Training")
    for name, (corpus, gold, kb, dev, level) in runs.items():
        scores, seconds = trained(data, corpus, gold, kb=kb, dev=dev, labels=level)
        split = percent(scores["discontinuous_recall"]) if "discontinuous" in scores else ""
        f1 = (f1_with_interval(scores, measure) for measure in ("concepts", "mentions"))
        print_row(name, *f1, split, _calibration(scores), seconds)
        if level == "span":
            stages[name] = {f"{table}: {row}": x for table, rows in scores["stages"].items() for row, x in rows.items()}
    print_header("Stage", *stages)
    for stage in next(iter(stages.values())):
        print_row(stage.replace("_", " "), *(percent(by_stage[stage]) for by_stage in stages.values()))


def seeds(data: Data) -> None:
    """How far the gaps between the kinds of label move with the seed."""
    print_header("NCBI test, concepts F1", "Seed 1", "Seed 2")
    for level in ("span", "sentence", "document"):
        options = {"kb": data.medic, "dev": data.ncbi_dev, "labels": level}
        runs = (trained(data, data.ncbi_train, data.ncbi_test, seed=seed, **options)[0] for seed in (1, 2))
        print_row(f"{level} labels", *(percent(scores["concepts"]["f1"]) for scores in runs))


def unlabelled(data: Data) -> None:
    """`kb build`, which sees no note of these corpora."""
    print_header("Terminology", "Corpus", "Precision", "Recall", "Concepts F1", "Strict mentions F1")
    runs = [
        ("MEDIC", data.medic, {"NCBI dev": data.ncbi_dev, "NCBI test": data.ncbi_test}),
        ("HPO", "hpo", {"BioCreative VIII dev": data.biocreative_dev}),
    ]
    for name, kb, corpora in runs:
        with scratch() as folder:
            shallowcode.build_model(kb, out=folder / "model")
            for corpus, gold in corpora.items():
                scores = data.score(gold, folder / "model")
                rates = (percent(scores["concepts"][key]) for key in ("precision", "recall"))
                print_row(
                    name, corpus, *rates, *(f1_with_interval(scores, measure) for measure in ("concepts", "mentions"))
                )


def visits(data: Data) -> None:
    print_header("Default model", "Labels", "Precision", "Recall", "Codes F1", "Three characters", "Calibration error")
    with scratch() as folder:
        both = folder / "both.jsonl"
        both.write_bytes(data.aci_train.read_bytes() + data.aci_valid.read_bytes())
        for name, gold in {"ACI, all": both, "ACI train": data.aci_train, "ACI valid": data.aci_valid}.items():
            print_row(name, *_codes(data.score(gold, "icd10")))


def cases(data: Data) -> None:
    print_header(
        "Trained", "Labels", "Precision", "Recall", "Codes F1", "Three characters", "Calibration error", "Time"
    )
    scores, seconds = trained(data, data.codiesp_train, data.codiesp_dev, kb="icd10")
    print_row("CodiEsp English dev", *_codes(scores), seconds)
    untrained = data.score(data.codiesp_dev, "icd10", setting="inpatient")
    print_header("CodiEsp English dev", "Labels", "Precision", "Recall", "Procedures F1")
    by_model = {"Trained on its train split": scores, "Default model, `--setting inpatient`": untrained}
    for name, figures in by_model.items():
        rates = (percent(figures["procedures"][key]) for key in ("precision", "recall"))
        print_row(name, figures["procedures"]["gold"], *rates, f1_with_interval(figures, "procedures"))


def _codes(scores: dict[str, Any]) -> list[object]:
    codes = scores["codes"]
    rates = (percent(codes["precision"]), percent(codes["recall"]), f1_with_interval(scores, "codes"))
    return [codes["gold"], *rates, percent(scores["categories"]["f1"]), _calibration(scores)]


def _calibration(scores: dict[str, Any]) -> str:
    return " / ".join(f"{scores['note_level'][key]:.3f}" for key in ("calibration_error", "calibration_error_chosen"))


if __name__ == "__main__":
    tables = {table.__name__: table for table in (facts, seeds, unlabelled, visits, cases)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=tables)
    options = parser.parse_args()
    for name in [options.only] if options.only else tables:
        tables[name](options.data)
