"""`shallowcode embed`."""

from argparse import Namespace

import shallowcode
from shallowcode.cli.options import AddParser, add_kb
from shallowcode.hyperbolic.recipe import CHOICES, Recipe

_OPTIONS = {
    "dim": "dimensions; 2 also draws the disc",
    "loss": "rank ancestors first, or keep the tree's distances",
    "start": "a construction from the tree, or points near the origin",
    "curvature": "below zero",
    "epochs": "passes over the pairs of a code and an ancestor",
    "burn_in": "first epochs, at a tenth of the learning rate",
    "learning_rate": "at its peak",
    "negatives": "other codes drawn for each pair",
    "sampling": "draw them by their number of pairs to this power; 0 is evenly",
    "regularisation": "the L2 penalty on the ancestor",
    "sample": "codes that the metrics are measured on",
    "seed": "for the start and the draws",
}


def add_to(add_parser: AddParser) -> None:
    parser = add_parser("embed", help="embed a hierarchy in the Poincaré ball")
    add_kb(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="for vectors.tsv, metrics.json and disc.png")
    for name, meaning in _OPTIONS.items():
        default, choices = getattr(Recipe, name), CHOICES.get(name)
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=type(default),
            default=default,
            choices=choices,
            metavar=None if choices else "N",
            help=f"{meaning} (default: {default})",
        )
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    found = shallowcode.embed(options.kb, out=options.out, **{name: getattr(options, name) for name in _OPTIONS})
    kept = f"epoch {found['epoch']}" if found["epoch"] else "the starting points, untrained"
    print(f"Wrote {options.out}: {found['codes']:,} codes, from {kept}.")
    print("Closure MAP {map:.3f}, mean rank {mean_rank:.2f}, distortion {distortion:.3f}.".format(**found))
    return 0
