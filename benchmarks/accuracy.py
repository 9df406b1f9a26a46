"""Accuracy on the held-out splits. Run it to report, and never to choose a setting."""

import time
from collections import ChainMap
from pathlib import Path
from typing import Any

import shallowcode
from benchmarks.data import (
    Data,
    f1_with_interval,
    percent,
    precision_and_recall,
    print_header,
    print_row,
    run_tables,
    scratch,
)

_STAGES = {
    "search": "Recall after the search",
    "inclusion_reranking": "… inclusion reranking",
    "redundancy_penalty": "… the redundancy penalty",
    "as_coded": "… dropping low inclusion",
    "match_classifier": "Concepts F1 after the match classifier",
    "overlap_classifier": "… the overlap classifier",
    "rejection_rules": "… the rejection rules",
}


def trained(data: Data, corpus: Path, gold: Path, **options: Any) -> tuple[dict[str, Any], str]:
    """A new model's scores on `gold`, and the CPU time of its training."""
    with scratch() as folder:
        start = time.process_time()
        shallowcode.train(corpus, out=folder / "model", **options)
        seconds = time.process_time() - start
        return data.score(gold, folder / "model"), f"{seconds:.0f} CPU s"


def facts(data: Data) -> None:
    ncbi = data.ncbi_train, data.ncbi_test, data.medic, data.ncbi_dev
    runs = [("NCBI test", level, *ncbi) for level in ("span", "sentence", "document")]
    runs.append(("BioCreative VIII dev", "span", data.biocreative_train, data.biocreative_dev, "hpo", None))
    stages = {}
    print_header(
        "Corpus and labels",
        "Concepts F1",
        "Strict mentions F1",
        "Discontinuous recall",
        "Calibration error",
        "Training",
    )
    for name, level, corpus, gold, kb, dev in runs:
        scores, seconds = trained(data, corpus, gold, kb=kb, dev=dev, labels=level)
        split = percent(scores["discontinuous_recall"]) if "discontinuous" in scores else ""
        f1 = (f1_with_interval(scores, measure) for measure in ("concepts", "mentions"))
        print_row(f"{name}, {level}", *f1, split, _calibration(scores), seconds)
        if level == "span":
            stages[name] = ChainMap(*scores["stages"].values())
    print_header("Stage", *stages)
    for stage, title in _STAGES.items():
        print_row(title, *(percent(by_stage[stage]) for by_stage in stages.values()))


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
                f1 = (f1_with_interval(scores, measure) for measure in ("concepts", "mentions"))
                print_row(name, corpus, *precision_and_recall(scores["concepts"]), *f1)


def visits(data: Data) -> None:
    print_header("Notes", "Labels", "Precision", "Recall", "Codes F1", "Three characters", "Calibration error")
    with scratch() as folder:
        both = folder / "both.jsonl"
        both.write_bytes(data.aci_train.read_bytes() + data.aci_valid.read_bytes())
        for name, gold in {"All": both, "Train": data.aci_train, "Valid": data.aci_valid}.items():
            scores = data.score(gold, "icd10")
            print_row(name, *_counted(scores, "codes"), percent(scores["categories"]["f1"]), _calibration(scores))


def cases(data: Data) -> None:
    print_header("Codes", "Labels", "Precision", "Recall", "F1", "Calibration error", "Training")
    scores, seconds = trained(data, data.codiesp_train, data.codiesp_dev, kb="icd10")
    print_row("Diagnoses, trained", *_counted(scores, "codes"), _calibration(scores), seconds)
    print_row("Procedures, trained", *_counted(scores, "procedures"), "", "")
    untrained = data.score(data.codiesp_dev, "icd10", setting="inpatient")
    print_row("Procedures, default model with `--setting inpatient`", *_counted(untrained, "procedures"), "", "")


def _counted(scores: dict[str, Any], measure: str) -> list[str]:
    return [f"{scores[measure]['gold']:,}", *precision_and_recall(scores[measure]), f1_with_interval(scores, measure)]


def _calibration(scores: dict[str, Any]) -> str:
    return " / ".join(f"{scores['note_level'][key]:.3f}" for key in ("calibration_error", "calibration_error_chosen"))


if __name__ == "__main__":
    run_tables(__doc__, facts, unlabelled, visits, cases)
