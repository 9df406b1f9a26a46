"""Notes that are labelled as a coder bills them.

Such labels leave out most mentions, so they cannot teach the classifiers of facts. They teach wording, the ranker and
the selector.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from shallowcode.facts.retrieval.catalogue import Mention
from shallowcode.problems.proposals import Case
from shallowcode.records import Note, Span
from shallowcode.terminology.concepts import Key


class Billed(NamedTuple):
    """One label, which any of its `codes` meets. `spans` are the words that state it, if those are known.

    An `optional` one is supported, but a coder may leave it out. The `first` is the principal or first-listed one.
    """

    codes: frozenset[Key]
    optional: bool = False
    first: bool = False
    spans: tuple[Span, ...] = ()


class Report(NamedTuple):
    """`wording` joins the index, except when the report itself is searched. With `procedures`, it labels those too."""

    note: Note
    labels: tuple[Billed, ...]
    wording: tuple[Mention, ...] = ()
    procedures: bool = False
    weight: float = 1.0
    ranking_only: bool = False


@dataclass(frozen=True)
class LabelledCase:
    """A note's facts, found without its own labels, and the codes that it should get, each cut to its `unit`.

    It counts by its `weight` in learning. Only those of full weight are scored, and choose the thresholds.
    One for `ranking_only` says which code each problem has, and not which problems are reported.
    """

    case: Case
    labels: tuple[Billed, ...]
    fold: int
    weight: float = 1.0
    ranking_only: bool = False

    @cached_property
    def wanted(self) -> frozenset[Key]:
        return frozenset(code for label in self.labels if not label.optional for code in label.codes)

    @cached_property
    def allowed(self) -> frozenset[Key]:
        return frozenset(code for label in self.labels for code in label.codes)
