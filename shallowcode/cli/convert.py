"""`shallowcode convert`."""

from argparse import Namespace

import shallowcode
from shallowcode.cli.options import CORPUS_HELP, AddParser, add_reading_options, add_types, reading_options
from shallowcode.formats.names import CORPUS_FORMATS


def add_to(add_parser: AddParser) -> None:
    description = "Write a corpus in another format, and say what that format cannot hold."
    parser = add_parser("convert", help="convert a corpus", description=description)
    parser.add_argument("corpora", nargs="+", metavar="CORPUS", help=f"{CORPUS_HELP}; or notes without labels")
    parser.add_argument("--format", choices=CORPUS_FORMATS, type=str.lower, help="default: by the ending of --out")
    parser.add_argument("--out", required=True, metavar="PATH", help="a file, or a folder for brat and mdace")
    parser.add_argument("--user", metavar="NAME", help="for medcat: an account that your MedCATtrainer has")
    add_types(parser, "all")
    add_reading_options(parser, corpus=True)
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    shallowcode.convert(
        options.corpora,
        options.out,
        format=options.format,
        types=options.types,
        user=options.user,
        **reading_options(options),
    )
    return 0
