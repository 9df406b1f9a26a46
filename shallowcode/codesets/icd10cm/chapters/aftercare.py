"""Chapter 21: a routine visit after an operation is coded as aftercare, and not as what the operation cured."""

from shallowcode.codesets.icd10cm.chapters.statuses import STATUS
from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.tables import Patterns, patterns_in, phrase_table
from shallowcode.codesets.wording import Mention, within

# A complication is coded itself, and the later care of an injury by its 7th character.
_NO_AFTERCARE = Patterns("T80-T88 M96 M97 K91 L76 S")
_REASON = Reason("Routine care after an operation", "I.C.21.c.7")
# The operation follows "six weeks after" within this many tokens.
_TO_OPERATION = 6


def apply(claim: Claim) -> None:
    wording, case = claim.wording, claim.case
    if case.setting == "inpatient" or case.kind not in ("office", "other") or not wording.found("after surgery"):
        return
    if claim.chosen(_NO_AFTERCARE) or not any(words.holds for words in wording.found("routine recovery")):
        return
    table = phrase_table("aftercare", 3)
    operations = wording.found(None, table.vocabulary)
    for since in wording.found("after surgery"):
        first, end = wording.around(since)
        near = within(operations, max(first, since.first - _TO_OPERATION), min(end, since.end + _TO_OPERATION))
        if since.holds and near and wording.section(since) not in ("history", "surgeries", "plan"):
            _code(claim, near[0], *table.rows[near[0].meaning])
            return


def _code(claim: Claim, operation: Mention, aftercare: str, status: str, cures: str) -> None:
    side = claim.laterality.beside(operation, claim.wording.evidence(operation).text)
    claim.add(aftercare, _REASON, [], [operation])
    if status != "-":
        claim.add(claim.sided(status, operation), STATUS, [], [operation])
    cured = patterns_in(cures)
    gone = [p for p in claim.proposals.values() if p.code in cured and claim.codes.side(p.code) in (side, None)]
    if aftercare in claim.proposals:
        claim.leave_out(gone, claim.proposals[aftercare], _REASON)
