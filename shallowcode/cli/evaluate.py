"""`shallowcode evaluate`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

import shallowcode
from shallowcode.cli.options import (
    CORPUS_HELP,
    AddParser,
    add_coding_options,
    add_reading_options,
    add_types,
    coding_options,
    reading_options,
)
from shallowcode.evaluation.comparison_tables import NAMES, note_level_rows, percent
from shallowcode.formats.results.report import console_on, plain, table_of

_STAGES = {
    "retrieval_recall": ("Retrieval (table 2)", "Recall"),
    "concepts_f1": ("Classifiers (table 3)", "Concepts F1"),
}


def add_to(add_parser: AddParser) -> None:
    parser = add_parser("evaluate", help="score a model", description="Score a model against labelled notes.")
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help=CORPUS_HELP)
    add_coding_options(parser)
    add_types(parser)
    parser.add_argument("--stages", action="store_true", help="also show what each stage adds")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    add_reading_options(parser, encounters=True, corpus=True)
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    scores = shallowcode.evaluate(
        options.corpora,
        model=options.model,
        types=options.types,
        stages=options.stages,
        **coding_options(options),
        **reading_options(options),
    )
    if options.json:
        print(json.dumps(scores, indent=2))
    else:
        console = console_on(sys.stdout)
        for part in _tables(scores):
            console.print(part, "")
    return 1 if scores["notes_missing"] else 0


def _tables(scores: dict[str, Any]) -> Iterator[RenderableType]:
    level = scores.get("note_level", {})
    table = table_of(f"{scores['notes']} notes", "Precision", "Recall", "F1", "95% interval", "Labels")
    for name, row in (scores | level).items():
        if isinstance(row, dict) and row.get("gold"):
            figures = (percent(row[key]) for key in ("precision", "recall", "f1"))
            table.add_row(
                NAMES.get(name, name),
                *figures,
                " to ".join(map(percent, scores["intervals"].get(name, []))),
                str(row["gold"]),
            )
    if "discontinuous_recall" in scores:
        table.add_row("discontinuous, every fragment touched", "", percent(scores["discontinuous_recall"]))
    yield table
    if level:
        yield _note_level(level)
    for name, rows in scores.get("stages", {}).items():
        table = table_of(*_STAGES[name])
        for stage, value in rows.items():
            table.add_row(stage.replace("_", " "), percent(value))
        yield table
    for kind, mistakes in scores.get("errors", {}).items():
        table = table_of("Code", f"Most often {kind}", "Notes", "Example")
        for mistake in mistakes:
            example = mistake["examples"][0]
            quote = plain(": ".join(filter(None, (example["note"], example["sentence"]))))
            table.add_row(
                plain(mistake["code"]),
                plain(mistake["name"] or "not in the knowledge base"),
                str(mistake["count"]),
                quote,
            )
        if mistakes:
            yield table


def _note_level(level: dict[str, Any]) -> RenderableType:
    table = table_of("Note-level codes", "")
    for row in note_level_rows(level).items():
        table.add_row(*row)
    return table
