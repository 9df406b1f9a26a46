"""What selection asks of a code set. `codesets/` answers for the ICDs, and `PlainCodes` for any other terminology."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from shallowcode.learn.arrays import Array
from shallowcode.problems.proposals import Case, Proposal, as_mentioned
from shallowcode.records import Fact, Flag
from shallowcode.terminology.concepts import unit


class Codes(Protocol):
    def __contains__(self, code: str, /) -> bool: ...


class Causes(Codes, Protocol):
    def among(self, codes: Sequence[str], /) -> set[str]:
        """Those of some codes, in rising order, that are causes."""
        ...


class Traits(NamedTuple):
    """Codes of one `category` are kin. `explained_by` holds the codes of which this one is a routine symptom."""

    category: str
    symptom: bool = False
    lasting: bool = False
    explained_by: Causes | None = None


class Family(NamedTuple):
    """Codes that one problem might have. By code: its concept, the one with its names, and its category's hash."""

    concepts: Array
    described: Array
    category: Array


class CodeSet(Protocol):
    """The steps are in the order in which they run."""

    def completed(self, case: Case) -> Case:
        """The case with whole codes for the facts whose words name only part of one."""
        ...

    def propose(self, case: Case) -> list[Proposal]:
        """One proposal for each code that the facts allow."""
        ...

    def why_not(self, case: Case, fact: Fact) -> str | None:
        """The plain reason why the rules allow a fact no code, or None if they allow one."""
        ...

    def assumes_side(self, proposal: Proposal) -> bool:
        """Whether its code has a side that the note does not state."""
        ...

    def family(self, proposal: Proposal) -> Family | None:
        """The codes, its own among them, that the ranker may give a proposal. None leaves it as it is."""
        ...

    def title_of(self, name: str) -> str:
        """A code's name, less what a note says by silence."""
        ...

    def traits(self, system: str, code: str) -> Traits: ...

    def settle(self, case: Case, proposals: list[Proposal], sure: float) -> list[Proposal]:
        """The scored proposals after the hard rules. Only those that score `sure` change others."""
        ...

    def ordered(self, case: Case, chosen: list[Proposal]) -> list[Proposal]:
        """A note's codes in the order of a claim. They come in the order that the model thinks likeliest."""
        ...

    def remarks(self, listed: Sequence[Proposal], given: Sequence[Proposal]) -> list[list[Flag]]:
        """For each code that is shown, its conflicts, missing partners and questions beside those that are `given`."""
        ...


class PlainCodes:
    """No rules: each fact's own code is proposed, and stays as it is scored."""

    def completed(self, case: Case) -> Case:
        return case

    def propose(self, case: Case) -> list[Proposal]:
        return as_mentioned(case)

    def why_not(self, case: Case, fact: Fact) -> str | None:
        return None

    def assumes_side(self, proposal: Proposal) -> bool:
        return False

    def family(self, proposal: Proposal) -> Family | None:
        return None

    def title_of(self, name: str) -> str:
        return name

    def traits(self, system: str, code: str) -> Traits:
        return Traits(unit(system, code))

    def settle(self, case: Case, proposals: list[Proposal], sure: float) -> list[Proposal]:
        return proposals

    def ordered(self, case: Case, chosen: list[Proposal]) -> list[Proposal]:
        return chosen

    def remarks(self, listed: Sequence[Proposal], given: Sequence[Proposal]) -> list[list[Flag]]:
        return [[] for _ in listed]
