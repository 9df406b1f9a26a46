"""The hard rules again, for codes that are chosen only after the rules have run."""

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from shallowcode.coder.encounters.joining import believed
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.problems.selector import Selection
from shallowcode.terminology.concepts import Key


def by_code(proposals: Sequence[Proposal]) -> dict[Key, Proposal]:
    return {(proposal.system, proposal.code): proposal for proposal in proposals}


def ruled_again(
    selection: Selection, case: Case, proposals: Sequence[Proposal], before: Set[Key], sure: float
) -> dict[Key, Proposal]:
    """A code that scores `sure` and was not chosen `before` may be covered, combined or flagged.

    The others have passed the rules already, and an adapted model may have gone against them since. So the rules run
    with and without the added codes, and only what differs is taken.
    """
    found = by_code(proposals)
    if added := {key for key, proposal in found.items() if proposal.score >= sure} - before:
        without = _settled(selection, case, [proposal for key, proposal in found.items() if key not in added], sure)
        together = _settled(selection, case, proposals, sure)
        for key in added.union(without).difference(together):
            found.pop(key, None)
        found |= {key: proposal for key, proposal in together.items() if proposal != without.get(key)}
    return found


def _settled(selection: Selection, case: Case, proposals: Sequence[Proposal], sure: float) -> dict[Key, Proposal]:
    scores, precedence = np.array([[p.score for p in proposals], [p.precedence for p in proposals]])
    (settled,) = selection.settle([believed(case)], [list(proposals)], scores, sure, precedence)
    return by_code([replace(proposal, flags=list(dict.fromkeys(proposal.flags))) for proposal in settled])
