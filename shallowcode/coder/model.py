"""A trained model in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from shallowcode.coder.adapted.steps import Step
from shallowcode.coder.local.rules import Pairs
from shallowcode.codesets.releases.calendar import Calendar
from shallowcode.facts.retrieval.catalogue import Mention
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.stages import Classifiers
from shallowcode.problems.selector import Selector


class Taught(NamedTuple):
    """`mentions` are the training phrases in the index; `seen` are the concepts that training had labels for."""

    mentions: Sequence[Mention]
    seen: frozenset[int]


@dataclass(frozen=True)
class Model:
    """`taught` is a function, so that loading need not read what coding does without.

    `adaptation` is what local notes have added. With a `calendar`, each note is coded in the release of its date.
    `names` are those of a user's lexicon for codes that the index lacks, and count as local rules.
    """

    index: Index
    classifiers: Classifiers
    selector: Selector
    taught: Callable[[], Taught]
    adaptation: tuple[Step, ...] = ()
    calendar: Calendar | None = None
    names: Pairs = ()

    @property
    def mentions(self) -> Sequence[Mention]:
        return self.taught().mentions

    @property
    def seen(self) -> frozenset[int]:
        return self.taught().seen
