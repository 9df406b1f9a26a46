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


def without_new_statuses(case: Case, proposals: Sequence[Proposal]) -> list[Proposal]:
    """At an office visit, "he underwent a bypass" tells of an earlier stay, so its status code holds."""
    is_stay = case.procedures or case.kind in ("operative", "discharge")
    done = [fact for fact in case.facts if fact.system == PCS and fact.score >= _SURE_FACT and is_done(fact)]
    done = list({f.code: f for f in done if is_stay or case.section_kind(f) == "operation"}.values())
    return [p for p in proposals if not (done and p.system != PCS and p.code[0] == "Z" and _is_new(case, p, done))]


def _is_new(case: Case, status: Proposal, done: Sequence[Fact]) -> bool:
    if any(case.section_kind(case.facts[at]) in _EARLIER for at in status.facts):
        return False
    causes = (
        fact for codes, prefixes in _table() if status.code in codes for fact in done if prefixes.match(fact.code)
    )
    return any({side(fact.name), side(status.name)} != {"right", "left"} for fact in causes)
