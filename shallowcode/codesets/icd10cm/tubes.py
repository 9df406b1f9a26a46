""" "Her tubes were tied" is a sterilization, and "the chest tube was tied" is none."""

from shallowcode.codesets.wording import Wording, wording_of
from shallowcode.problems.proposals import Case
from shallowcode.records import Fact
from shallowcode.terminology.concepts import PROCEDURE


def without_other_tubes(case: Case) -> Case:
    wording = wording_of(case.document)
    if not wording.found("tied"):
        return case
    return case._replace(facts=[fact for fact in case.facts if not _is_another_tube(case, wording, fact)])


def _is_another_tube(case: Case, wording: Wording, fact: Fact) -> bool:
    """One fallopian tube that a surgeon ties is a procedure, and gives no status."""
    words = set(fact.text.lower().split())
    if "tied" not in words or words.isdisjoint(("tube", "tubes")) or fact.spans[0] in case.local_names:
        return False
    if wording.says(fact, "drain"):
        return True
    is_sterilization = bool(wording.found("sterilization"))
    if "tubes" in words:
        return case.kind == "operative" and not is_sterilization
    return not (is_sterilization and fact.type == PROCEDURE)
