"""`shallowcode code`."""

from argparse import Namespace
from pathlib import Path

import shallowcode
from shallowcode.cli.options import AddParser, add_coding_options, add_reading_options, coding_options, reading_options
from shallowcode.errors import ShallowcodeError
from shallowcode.formats.names import RESULT_FORMATS, ROWS
from shallowcode.records import Note


def add_to(add_parser: AddParser) -> None:
    parser = add_parser("code", help="code notes", description="Find each note's facts and suggest its codes.")
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="text, HTML, RTF, Word, PDF, table, JSON, HL7 v2, C-CDA, FHIR, zip, folder, or - for standard input",
    )
    parser.add_argument("--text", help="a note given in place")
    add_coding_options(parser)
    parser.add_argument(
        "--format", choices=RESULT_FORMATS, type=str.lower, help="default: by the ending of --out, else table"
    )
    parser.add_argument("--out", type=Path, metavar="PATH", help="write here instead of to standard output")
    parser.add_argument("--rows", choices=ROWS, type=str.lower, help="of CSV, TSV, Excel and Parquet (default: codes)")
    parser.add_argument("--vocabulary", metavar="DIR", help="an Athena download, for OMOP's concept ids")
    parser.add_argument("--first-id", type=int, metavar="N", help="OMOP's first note_nlp_id (default: 1)")
    parser.add_argument("--explain", action="store_true", help="show why each fact was found, and why it was not coded")
    parser.add_argument(
        "--retriever", choices=("arrays", "lucene"), default="arrays", help="lucene is slower, with equal results"
    )
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="processes that code (default: 1)")
    parser.add_argument("--resume", action="store_true", help="go on with a job that stopped before --out was whole")
    parser.add_argument("--restart", action="store_true", help="discard what such a job has coded, and start again")
    add_reading_options(parser, encounters=True, corpus=False)
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.text is None and not options.inputs:
        raise ShallowcodeError("name a file or folder of notes, - for standard input, or give --text")
    given = [] if options.text is None else [Note("text", options.text)]
    notes = shallowcode.read_notes(*given, *options.inputs, **reading_options(options))
    names = ("format", "rows", "vocabulary", "first_id", "workers", "resume", "restart", "explain", "retriever")
    chosen = {name: getattr(options, name) for name in names} | coding_options(options)
    failed = shallowcode.write_results(options.model, notes, options.out, progress=True, **chosen)
    return 1 if failed else 0
