"""What was done in this encounter gives no status code: a tube that is being placed is no "gastrostomy status"."""

import re
from collections.abc import Sequence
from functools import cache

from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.icd10pcs.phrases import any_of
from shallowcode.problems.proposals import Case, Proposal, is_done
from shallowcode.records import Fact
from shallowcode.resources import kb_rows
from shallowcode.terminology.concepts import PCS
from shallowcode.terminology.icd_names import side

_SURE_FACT = 0.5
# A status that these sections give was there before the encounter.
_EARLIER = ("history", "surgeries", "initial")


@cache
def _table() -> list[tuple[Patterns, re.Pattern[str]]]:
    return [(Patterns(statuses), any_of(prefixes)) for statuses, prefixes in kb_rows("procedures/statuses.tsv")]


@cache
def _causes(status: str) -> list[re.Pattern[str]]:
    """The procedures that leave a status."""
    return [prefixes for statuses, prefixes in _table() if status in statuses]


def without_new_statuses(case: Case, proposals: Sequence[Proposal]) -> list[Proposal]:
    """At an office visit, "he underwent a bypass" tells of an earlier stay, so its status code holds."""
    statuses = [p for p in proposals if p.system != PCS and p.code[0] == "Z" and _causes(p.code)]
    procedures = [fact for fact in case.facts if fact.system == PCS and fact.score >= _SURE_FACT] if statuses else []
    is_stay = case.procedures or case.kind in ("operative", "discharge")
    done = {f.code: f for f in procedures if is_done(f) and (is_stay or case.section_kind(f) == "operation")}
    undone = {fact.spans[-1][1] for fact in procedures if fact.status != "present"}
    dropped = {
        id(status)
        for status in (statuses if procedures else ())
        if _is_new(case, status, list(done.values())) or _is_undone(case, status, undone)
    }
    return [proposal for proposal in proposals if id(proposal) not in dropped]


def _is_undone(case: Case, status: Proposal, ends: set[int]) -> bool:
    """Whether its words name an operation that was only planned or was cancelled. Those end at the offsets `ends`."""
    return bool(status.facts) and all(case.facts[at].spans[-1][1] in ends for at in status.facts)


def _is_new(case: Case, status: Proposal, done: Sequence[Fact]) -> bool:
    if any(case.section_kind(case.facts[at]) in _EARLIER for at in status.facts):
        return False
    causes = (fact for prefixes in _causes(status.code) for fact in done if prefixes.match(fact.code))
    return any({side(fact.name), side(status.name)} != {"right", "left"} for fact in causes)
