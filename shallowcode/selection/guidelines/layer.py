"""The guidelines in their order: before the selector, and after it."""

from shallowcode.records import Flag
from shallowcode.selection.guidelines.code_set import CodeSet
from shallowcode.selection.guidelines.combining import Claim
from shallowcode.selection.guidelines.mentions import Mentions
from shallowcode.selection.guidelines.review import remarks
from shallowcode.selection.procedures.steps import without_steps
from shallowcode.selection.proposals import Proposal, Reading, merged
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.icd10cm import SYSTEM

# From this score a fact lends its detail to a vaguer mention.
_SURE_FACT = 0.6


class Guidelines:
    """Codes of other systems are held to their facts' status, and an operation covers its steps."""

    def __init__(self, terminology: Terminology) -> None:
        self._codes = CodeSet(terminology)

    def propose(self, reading: Reading) -> list[Proposal]:
        """Billable codes with their side, 7th character and history, for the facts that may be reported."""
        proposals = merged(Mentions(self._codes, reading).proposals())
        own = [proposal for proposal in proposals if proposal.system == SYSTEM]
        sure = [p for p in own if any(reading.facts[at].score >= _SURE_FACT for at in p.facts)]
        vague = {id(proposal) for proposal in own if self._lend(proposal, sure)}
        return [proposal for proposal in proposals if id(proposal) not in vague]

    def _lend(self, vague: Proposal, sure: list[Proposal]) -> bool:
        """ "Heart failure" in a plan is the one kind of heart failure that the note names."""
        if not self._codes.is_vague(vague.code):
            return False
        finer = [other for other in sure if self._codes.refines(other.code, vague.code)]
        if len(finer) != 1:
            return False
        finer[0].absorb(vague)
        message = f"Says more than {vague.code}"
        finer[0].flags.append(Flag(kind="specificity", message=message, guideline="I.B.2", codes=(vague.code,)))
        sure[:] = [other for other in sure if other is not vague]
        return True

    def settle(self, reading: Reading, proposals: list[Proposal], sure: float) -> list[Proposal]:
        """Combine, drop and flag the scored proposals."""
        claim = Claim(self._codes, reading, [proposal for proposal in proposals if proposal.system == SYSTEM], sure)
        claim.join_sides()
        claim.combine()
        claim.drop_covered()
        chosen = [proposal.code for proposal in claim.chosen()]
        for proposal in claim.proposals.values():
            proposal.flags += remarks(self._codes, proposal.code, chosen)
        others = [proposal for proposal in proposals if proposal.system != SYSTEM]
        return [*claim.proposals.values(), *without_steps(reading, others, sure)]
