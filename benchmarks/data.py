"""The corpora below `--data`, and the independent scorer beside them. `docs/accuracy.md` lists the layout."""

import json
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import shallowcode
from shallowcode.codesets.releases.labels import in_labels_release
from shallowcode.notes.dates import date_of


class Data:
    def __init__(self, folder: str) -> None:
        corpora = Path(folder) / "corpora"
        self._referee = Path(folder) / "tools" / "referee.py"
        self.medic = corpora / "ncbi_disease" / "medic_06Jul2012.txt"
        self.ncbi_train, self.ncbi_dev, self.ncbi_test = (
            corpora / "ncbi_disease" / f"NCBI{split}set_corpus.txt" for split in ("train", "develop", "test")
        )
        self.biocreative_train, self.biocreative_dev = (
            corpora / "biocreative8_hpo" / f"Clinical-Genetics-Physical-Exam-Data-{split}.tsv"
            for split in ("Train", "Dev")
        )
        self.codiesp_train, self.codiesp_dev = (corpora / "codiesp" / split for split in ("train", "dev"))
        self.mimic = corpora / "formats" / "mimic3_demo"
        self.aci_train, self.aci_valid = (corpora / "aci_bench" / f"{split}.jsonl" for split in ("train", "valid"))
        self.reports = corpora / "mtsamples"
        self.report_labels = self.reports / "dev-labels.jsonl"
        self.usage = Path(folder) / "terminologies" / "frequencies" / "california-2023.tsv"
        self._report_scorer = Path(folder) / "tools" / "score_reports.py"
        self.negex = corpora / "negex"

    def all_reports(self) -> dict[str, str]:
        """MTSamples' texts by id."""
        return {note.id: note.text for note in shallowcode.read_notes(*sorted(self.reports.glob("notes-*.jsonl")))}

    def dev_reports(self) -> dict[str, str]:
        """The reports that no built-in model is trained on."""
        lines, texts = self.report_labels.read_text(encoding="utf-8").splitlines(), self.all_reports()
        return {name: texts[name] for name in (json.loads(line)["id"] for line in lines)}

    def score_reports(self, model: Path | str) -> dict[str, Any]:
        """The independent scorer's figures for the dev reports, coded with no flags."""
        with scratch() as folder:
            notes, coded = folder / "notes.jsonl", folder / "coded.jsonl"
            notes.write_bytes(_run(self._report_scorer, "notes", self.report_labels))
            _run("-m", "shallowcode", "code", notes, "--model", model, "--out", coded)
            return dict(json.loads(_run(self._report_scorer, "score", self.report_labels, coded)))

    def score_records(self, labels: Iterable[Mapping[str, Any]], records: Iterable[Mapping[str, Any]]) -> Any:
        """The same figures for any labels of MTSamples' reports."""
        with scratch() as folder:
            for name, rows in {"labels": labels, "records": records}.items():
                (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
            return json.loads(_run(self._report_scorer, "score", folder / "labels", folder / "records"))

    def score(self, gold: Path, model: Path | str, setting: str = "outpatient") -> dict[str, Any]:
        """What `evaluate` gives, once the referee has confirmed every figure that they share."""
        with scratch() as folder:
            notes, coded = folder / "notes.jsonl", folder / "coded.jsonl"
            notes.write_text(_in_labels_release(_run(self._referee, "notes", gold), gold), encoding="utf-8")
            _run("-m", "shallowcode", "code", notes, "--model", model, "--setting", setting, "--out", coded)
            medic = ("--medic", self.medic) if gold.parent == self.medic.parent else ()
            judged = json.loads(_run(self._referee, "score", gold, coded, *medic))
        scores = shallowcode.evaluate(gold, model=model, setting=setting, stages=True)
        if differing := {key: (scores.get(key), judged[key]) for key in judged if scores.get(key) != judged[key]}:
            raise SystemExit(f"{gold}: evaluate and the referee differ: {differing}")
        return scores


def _in_labels_release(lines: bytes, gold: Path) -> str:
    """The referee's notes, with the dates that `evaluate` codes them by."""
    days = {note.id: str(date_of(note).day) for note in in_labels_release(shallowcode.read_corpus(gold))}
    notes = map(json.loads, lines.splitlines())
    return "".join(json.dumps(note | {"date": days.get(note["id"])}) + "\n" for note in notes)


def _run(*arguments: Path | str) -> bytes:
    return subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, check=True).stdout


def parser_for(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Data, required=True, help="the folder that holds corpora/ and tools/")
    return parser


def run_tables(description: str | None, *tables: Callable[[Data], None]) -> None:
    """A benchmark's command: it prints each table, or the one that `--only` names."""
    parser = parser_for(description)
    parser.add_argument("--only", choices=[table.__name__ for table in tables])
    options = parser.parse_args()
    for table in tables:
        if options.only in (None, table.__name__):
            table(options.data)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def print_header(*cells: str) -> None:
    """A Markdown table, whose rows follow as they are measured."""
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent(value: float) -> str:
    return f"{100 * value:.1f}"


def rounded_rate(words: int, seconds: float) -> str:
    return f"{round(words / seconds, -2):,.0f}"


def precision_and_recall(scores: Mapping[str, float]) -> tuple[str, str]:
    return percent(scores["precision"]), percent(scores["recall"])


def f1_with_interval(scores: dict[str, Any], measure: str) -> str:
    return f"{percent(scores[measure]['f1'])} ({'–'.join(map(percent, scores['intervals'][measure]))})"


def split_off(notes: Sequence[shallowcode.Note], every: int) -> tuple[list[shallowcode.Note], list[shallowcode.Note]]:
    """The notes to train on, and each `every`th note to score."""
    return [note for at, note in enumerate(notes) if at % every], list(notes[::every])
