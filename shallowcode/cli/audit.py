"""`shallowcode audit`."""

import json
import sys
from argparse import Namespace

import shallowcode
from shallowcode.cli.options import AddParser, add_kb, add_reading_options, add_types, reading_options
from shallowcode.errors import ShallowcodeError
from shallowcode.formats.results.report import console_on, plain, table_of
from shallowcode.hyperbolic.recipe import METHODS


def add_to(add_parser: AddParser) -> None:
    parser = add_parser("audit", help="list the codes that are least consistent with the rest of their note")
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help="the output of `code`, claims, or any corpus")
    parser.add_argument(
        "--reference", required=True, action="extend", nargs="+", metavar="CORPUS", help="shows which codes go together"
    )
    add_kb(parser)
    parser.add_argument("--method", choices=METHODS, default=METHODS[0], help="default: %(default)s")
    parser.add_argument("--top", type=int, default=20, metavar="N", help="rows in each printed table (default: 20)")
    parser.add_argument("--out", metavar="FILE", help="every code's row, as .csv, .tsv, .xlsx or .parquet")
    parser.add_argument("--json", action="store_true", help="print every code's row as JSON instead of tables")
    parser.add_argument("--seed", type=int, default=0, help="for the embedding (default: 0)")
    add_types(parser)
    add_reading_options(parser, corpus=True)
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.top < 1:
        raise ShallowcodeError("--top is at least 1")
    given = {name: getattr(options, name) for name in ("reference", "kb", "method", "out", "types", "seed")}
    rows = shallowcode.audit(options.corpora, **given, **reading_options(options))
    if options.json:
        print(json.dumps(rows, indent=2))
        return 0
    judged = [row for row in rows if row["fit"] is not None]
    pairs = [(row, other) for row in rows for other in row["excludes1"] if row["code"] < other]
    least, conflicts = table_of("Note", "Code", "Name", "Fit", "Reason"), table_of("Note", "Code", "Name", "Excludes1")
    for row in judged[: options.top]:
        least.add_row(*map(plain, (row["id"], row["code"], row["name"], f"{row['fit']:.2f}", row["reason"])))
    for row, other in pairs[: options.top]:
        conflicts.add_row(*map(plain, (row["id"], row["code"], row["name"], other)))
    console = console_on(sys.stdout)
    console.print(f"Compared {len(judged):,} of {len(rows):,} codes with the rest of their note.")
    if judged:
        console.print("These are the least consistent, which need not mean wrong:", least)
    else:
        console.print("Each stands alone in its note, or the reference has no code of its branch.")
    checked = any(row["system"] == "icd10cm" and row["name"] for row in rows)
    count = f"{len(pairs):,}" if checked else "not checked, as no code is of ICD-10-CM"
    console.print(f"\nExcludes1 conflicts, allowed only for unrelated conditions: {count}")
    if pairs:
        console.print(conflicts)
    return 0
