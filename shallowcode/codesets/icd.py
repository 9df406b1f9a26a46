"""The ICDs as code sets: their codes alone, and with the guidelines in their order."""

from collections import defaultdict
from collections.abc import Sequence

from shallowcode.codesets.families import Families
from shallowcode.codesets.icd10cm.claim import Claim
from shallowcode.codesets.icd10cm.diabetic import with_plain_findings
from shallowcode.codesets.icd10cm.mentions import Mentions
from shallowcode.codesets.icd10cm.ordering import in_sequence
from shallowcode.codesets.icd10cm.review import remarks_on
from shallowcode.codesets.icd10cm.rules import apply_rules
from shallowcode.codesets.icd10cm.senses import with_senses
from shallowcode.codesets.icd10cm.stages import with_own_stages
from shallowcode.codesets.icd10cm.tables import explaining, is_lasting
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.codesets.icd10cm.tubes import without_other_tubes
from shallowcode.codesets.icd10pcs import ordering, steps
from shallowcode.codesets.icd10pcs.completion import asks_for_body_part, completed, with_usual_body_parts
from shallowcode.codesets.icd10pcs.statuses import without_new_statuses
from shallowcode.problems.code_set import Family, PlainCodes, Traits
from shallowcode.problems.proposals import Case, Proposal, merged
from shallowcode.records import Fact, Flag
from shallowcode.terminology.concepts import PCS, Concept, Terminology
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.terminology.icd_names import phrases
from shallowcode.terminology.usual_procedures import usual_procedures

# From this score a fact stands for the vaguer mentions of its condition.
_SURE_FACT = 0.6


class IcdCodes(PlainCodes):
    """For a corpus whose labels follow no guidelines."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._families = Families(terminology)

    def completed(self, case: Case) -> Case:
        for read in (with_senses, with_own_stages, with_plain_findings):
            case = read(case, self._concept_of)
        return completed(without_other_tubes(case), self._terminology)

    def _concept_of(self, code: str) -> Concept | None:
        """This terminology's concept for a code of ICD-10-CM."""
        at = self._terminology.position.get((SYSTEM, code))
        return None if at is None else self._terminology.concepts[at]

    def propose(self, case: Case) -> list[Proposal]:
        return with_usual_body_parts(case, super().propose(case), usual_procedures(self._terminology))

    def assumes_side(self, proposal: Proposal) -> bool:
        return proposal.system == PCS and any(asks_for_body_part(proposal.code, flag) for flag in proposal.flags)

    def family(self, proposal: Proposal) -> Family | None:
        """A code that a guideline put in place of the fact's own is left as it is."""
        if not proposal.facts or any(flag.kind in ("history", "uncertain") and flag.codes for flag in proposal.flags):
            return None
        return self._families.of(proposal.system, proposal.code)

    def title_of(self, name: str) -> str:
        return next(iter(phrases(name)), name)

    def traits(self, system: str, code: str) -> Traits:
        if system != SYSTEM:
            return super().traits(system, code)
        causes = explaining(code)
        return Traits(code[:3], code[0] == "R" or causes is not None, is_lasting(code), causes)


class IcdGuidelines(IcdCodes):
    """Codes of other systems are held to their facts' status, and an operation covers its steps."""

    def __init__(self, terminology: Terminology) -> None:
        super().__init__(terminology)
        self._codes = Tabular(terminology)
        self._has_icd10cm = SYSTEM in terminology.releases

    def propose(self, case: Case) -> list[Proposal]:
        """Billable codes with their side, 7th character and history, for the facts that may be reported."""
        proposals = without_new_statuses(case, merged(Mentions(self._codes, case).proposals()))
        diagnoses = [proposal for proposal in proposals if proposal.system == SYSTEM]
        sure: defaultdict[str, list[Proposal]] = defaultdict(list)  # By letter, which a finer code keeps.
        for proposal in diagnoses:
            if any(case.facts[at].score >= _SURE_FACT for at in proposal.facts):
                sure[proposal.code[0]].append(proposal)
        vague = {id(proposal) for proposal in diagnoses if self._merge_into_finer(proposal, sure[proposal.code[0]])}
        return [proposal for proposal in proposals if id(proposal) not in vague]

    def why_not(self, case: Case, fact: Fact) -> str | None:
        return Mentions(self._codes, case).why_not(fact)

    def _merge_into_finer(self, vague: Proposal, sure: list[Proposal]) -> bool:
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

    def settle(self, case: Case, proposals: list[Proposal], sure: float) -> list[Proposal]:
        """Combine, drop and flag the scored proposals."""
        claim = Claim(self._codes, case, proposals, sure)
        if self._has_icd10cm:
            apply_rules(claim)
        others = steps.settled(case, claim.others, sure, usual_procedures(self._terminology))
        return [*claim.proposals.values(), *others]

    def ordered(self, case: Case, chosen: list[Proposal]) -> list[Proposal]:
        """The diagnoses and the procedures in the guidelines' sequence, then the other codes as they came."""
        diagnoses = in_sequence(self._codes, [proposal for proposal in chosen if proposal.system == SYSTEM])
        procedures = ordering.in_sequence(case, [proposal for proposal in chosen if proposal.system == PCS])
        return [*diagnoses, *procedures, *(proposal for proposal in chosen if proposal.system not in (SYSTEM, PCS))]

    def remarks(self, listed: Sequence[Proposal], given: Sequence[Proposal]) -> list[list[Flag]]:
        every, chosen = ([p.code for p in proposals if p.system == SYSTEM] for proposals in (listed, given))
        found = remarks_on(self._codes, every, chosen)
        return [found[proposal.code] if proposal.system == SYSTEM else [] for proposal in listed]
