"""What several commands share: options, and the console."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import IO, Any

from rich.console import Console

from shallowcode.records import SETTINGS

AddParser = Callable[..., ArgumentParser]

_FILE_WIDTH = 120


def add_coding_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", default="icd10", metavar="NAME|DIR", help="built-in model or folder (default: icd10)"
    )
    parser.add_argument(
        "--setting", choices=SETTINGS, type=str.lower, help="whose guidelines apply (default: outpatient)"
    )
    parser.add_argument("--threshold", type=float, metavar="0..1", help="least score to report (default: the model's)")
    parser.add_argument("--top", type=int, metavar="N", help="at most this many codes a note")
    parser.add_argument("--lexicon", metavar="FILE", help="your own table of code and name, added without retraining")


def coding_options(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("setting", "threshold", "top", "lexicon")}


def add_types(parser: ArgumentParser) -> None:
    help_text = "PubTator entity types to keep (default: all but Chemical)"
    parser.add_argument("--types", type=lambda text: text.split(","), metavar="A,B", help=help_text)


def add_kb(parser: ArgumentParser) -> None:
    help_text = "icd10, icd10cm, icd10pcs, icd9, hpo, or an OBO, MEDIC or table file; repeat it to merge several"
    parser.add_argument("--kb", action="append", default=[], metavar="SOURCE", help=help_text)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means that notes failed.


def console_on(file: IO[str]) -> Console:
    return _Console(file=file, width=None if file.isatty() else _FILE_WIDTH, highlight=False, markup=False, emoji=False)
