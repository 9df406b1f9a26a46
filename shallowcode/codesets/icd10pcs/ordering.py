"""The order of a note's procedures, by the guidelines for selecting the principal procedure."""

from collections.abc import Sequence

from shallowcode.problems.proposals import Case, Proposal

# The sections of ICD-10-PCS that hold operations: medical and surgical, and obstetrics.
_OPERATIONS = "01"


def in_sequence(case: Case, procedures: Sequence[Proposal]) -> list[Proposal]:
    """Definitive treatment before a diagnostic procedure, and both before the rest; then as the titles list them."""

    def rank(proposal: Proposal) -> tuple[bool, bool, bool, bool, int]:
        code, facts = proposal.code, [case.facts[at] for at in proposal.facts]
        titles = [fact for fact in facts if case.section_kind(fact) == "operation"]
        is_diagnostic = code[2:3] == "J" or code[6:] == "X"
        is_part = any(flag.kind == "companion" for flag in proposal.flags)
        first = min((fact.spans[0][0] for fact in titles or facts), default=len(case.text))
        return code[0] not in _OPERATIONS, is_diagnostic, is_part, not titles, first

    return sorted(procedures, key=rank)
