"""`shallowcode code`."""

import json
import logging
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, tee
from pathlib import Path
from typing import IO

import shallowcode
from shallowcode.cli.options import AddParser, add_coding_options, coding_options, console_on
from shallowcode.errors import ShallowcodeError
from shallowcode.files import naming, replacing
from shallowcode.formats.notes import JSON_LINES
from shallowcode.formats.report import report
from shallowcode.records import Note

log = logging.getLogger(__name__)


def add_to(add_parser: AddParser) -> None:
    parser = add_parser("code", help="code notes", description="Find each note's facts and suggest its codes.")
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="text file, folder, JSON Lines, or - for standard input"
    )
    parser.add_argument("--text", help="a note given in place")
    add_coding_options(parser)
    parser.add_argument(
        "--format", choices=("table", "jsonl"), type=str.lower, help="default: jsonl for a .jsonl file, else table"
    )
    parser.add_argument("--out", type=Path, metavar="PATH", help="write here instead of to standard output")
    parser.add_argument(
        "--explain", action="store_true", help="show each fact's description, features, rivals and cues"
    )
    parser.add_argument(
        "--retriever", choices=("arrays", "lucene"), default="arrays", help="lucene is slower, with equal results"
    )
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.text is None and not options.inputs:
        raise ShallowcodeError("name a file or folder of notes, - for standard input, or give --text")
    given = [] if options.text is None else [Note("text", options.text)]
    notes, originals = tee(chain(given, shallowcode.read_notes(*options.inputs)))
    out: Path | None = options.out
    if out:
        _check_out(out, filter(None, [*options.inputs, options.lexicon]))
    as_json = options.format == "jsonl" or (not options.format and out and out.suffix.lower() in JSON_LINES)
    coder = shallowcode.load(
        options.model, explain=options.explain, retriever=options.retriever, **coding_options(options)
    )

    failed = count = 0
    with _opened(out) as file:
        console = console_on(file)
        for count, (coded, note) in enumerate(zip(coder.pipe(notes), originals, strict=True), 1):
            if coded.error is not None:
                log.error("shallowcode: %s", coded.error)
                failed += 1
            if as_json:
                file.write(json.dumps(coded.to_dict()) + "\n")
                continue
            for part in chain([""] if count > 1 else [], report(coded, note.text)):
                console.print(part)
        if not count:
            raise ShallowcodeError(f"{', '.join(options.inputs)}: holds no notes")
    return 1 if failed else 0


def _check_out(out: Path, inputs: Iterable[str]) -> None:
    with naming(out):
        if out.is_dir():
            raise ShallowcodeError(f"{out}: is a folder; name a file for --out")
        if out.is_file() and any(file.is_file() and out.samefile(file) for file in _files(inputs)):
            raise ShallowcodeError(f"{out}: is among the inputs; name another file for --out")


def _files(inputs: Iterable[str]) -> Iterator[Path]:
    for path in map(Path, inputs):
        yield from path.rglob("*") if path.is_dir() else [path]


@contextmanager
def _opened(path: Path | None) -> Iterator[IO[str]]:
    if path is None:
        with naming("standard output"):
            yield sys.stdout
            sys.stdout.flush()
    elif path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with naming(path), path.open("w", encoding="utf-8") as file:
            yield file
    else:
        with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
            yield file
