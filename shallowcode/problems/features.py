"""The selector's features: a row for each proposal of a note."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, mix, stable_hash
from shallowcode.learn.table import Keys, Table
from shallowcode.problems.code_set import CodeSet
from shallowcode.problems.proposals import Case, Proposal, offered
from shallowcode.records import Fact
from shallowcode.terminology.concepts import PROCEDURE

_SURE = 0.5
_DENIED_WORTH = 0.2
_REACH = 60
_LONG_NOTE = 800
_WORD = re.compile(r"[^\W\d_]+")
_PLACES = {
    "assessment": "assessment",
    "diagnoses": "assessment",
    "indication": "complaint",
    "initial": "complaint",
    "surgeries": "history",
    "findings": "findings",
    "operation": "procedure",
    "unknown": "unmarked",
    "plan": "plan",
    "course": "plan",
    "complaint": "complaint",
    "story": "story",
    "history": "history",
    "problems": "history",
    "exam": "findings",
    "results": "findings",
    "procedure": "procedure",
    "review": "review",
    None: "unmarked",
}
_SECTIONS = (*dict.fromkeys(_PLACES.values()), "other")
# Which mention leads: the one in the section that comes first here, then the one nearest its line's start.
_LEADING = {"assessment": 0, "plan": 1}
_COLUMNS = (
    *("best", "total", "mentions", "sure_mentions", "present", "denied", "doubted", "family", "past", "current"),
    *(f"in_{section}" for section in _SECTIONS),
    *("assessed_mentions", "stated", "assessed_now", "passed_over", "first_at", "last_at", "words", "split"),
    *("rival", "over_rival", "covering_rival"),
    *("lead_section", "lead_score", "lead_past", "words_before", "words_after", "sentence_words", "opens_line"),
    *("sentence_facts", "assessed_rank", "note_length", "note_assessed", "note_headed", "note_codes", "inpatient"),
    *("symptom", "lasting", "explained", "explained_assessed", "kin", "kin_assessed", "changed"),
    *("procedure", "assumed", "side_assumed", "billable"),
)
_KEYS = ("code", "parent", "branch", "category", "wording", "wording_code", "word_before", "word_after", "heading")

_hash = lru_cache(maxsize=50_000)(stable_hash)


def selection_features(
    cases: Sequence[Case], proposals: Sequence[Sequence[Proposal]], index: Index, code_set: CodeSet
) -> Table:
    terminology, hierarchy = index.terminology, index.hierarchy
    rows: list[list[float]] = []
    keys: list[list[int]] = []
    around: list[tuple[int, int]] = []
    for case, own in zip(cases, proposals, strict=True):
        note = _Note(case, own, code_set)
        for proposal in own:
            concept = terminology.position[proposal.system, proposal.code]
            lead = note.lead(proposal)
            before, after = note.words_round(lead)
            around += [(len(rows), _hash(word)) for word in before[-6:]]
            rows.append([*note.row(proposal, lead), terminology.concepts[concept].billable is not False])
            code, wording = int(hierarchy.code[concept]), _hash(lead.text.lower()[:_REACH])
            words = (before[-1] if before else "", after[0] if after else "", lead.section or "")
            kin = (
                int(hierarchy.parent_code[concept]),
                int(hierarchy.branch_code[concept]),
                _hash(note.category(proposal)),
            )
            keys.append([code, *kin, wording, wording ^ code, *map(_hash, words)])
    matrix = np.array(rows, np.float32).reshape(-1, len(_COLUMNS))
    hashes = np.array(keys, np.int64).reshape(-1, len(_KEYS))
    columns = dict(zip(_COLUMNS, matrix.T, strict=True))
    named = {name: Keys(column) for name, column in zip(_KEYS, hashes.T, strict=True)}
    place = columns["lead_section"].astype(np.int64)
    named["branch_section"] = Keys(mix(named["branch"].hashes, place))
    owner, word = np.array(around, np.int64).reshape(-1, 2).T
    named["earlier_words"] = Keys(mix(word, place[owner]), owner)
    return Table(len(matrix), columns, named)


def best_scores(table: Table) -> Array:
    """The score of each proposal's best fact. A denied one counts little, until labels show that it is coded."""
    present, doubted, denied = (table.columns[name] for name in ("present", "doubted", "denied"))
    return np.maximum.reduce([present, doubted, _DENIED_WORTH * denied]).astype(np.float64)


class _Note:
    def __init__(self, case: Case, proposals: Sequence[Proposal], code_set: CodeSet) -> None:
        self._code_set = code_set
        self._places = {id(fact): _PLACES.get(case.section_kind(fact), "other") for fact in case.facts}
        self._case = case
        self._round: dict[int, tuple[list[str], list[str]]] = {}
        self._facts = {id(p): [case.facts[at] for at in p.facts] for p in proposals}
        self._best = {id(p): max(fact.score for fact in self._facts[id(p)]) for p in proposals}
        self._assessed = {
            id(p): max((fact.score for fact in self._facts[id(p)] if self._place(fact) in _LEADING), default=0.0)
            for p in proposals
        }
        self._diagnoses = [p for p in proposals if self._best[id(p)] >= _SURE / 2]
        self._by_category: defaultdict[str, list[Proposal]] = defaultdict(list)
        for proposal in proposals:
            self._by_category[self.category(proposal)].append(proposal)
        self._by_sentence: defaultdict[tuple[int, int], list[Fact]] = defaultdict(list)
        for _, fact in offered(case):
            self._by_sentence[self._stretch(fact)].append(fact)
        sure = (fact for p in proposals for fact in self._facts[id(p)] if fact.score >= _SURE)
        self._assessed_starts = sorted(fact.spans[0][0] for fact in sure if self._place(fact) in _LEADING)

    def category(self, proposal: Proposal) -> str:
        return self._code_set.traits(proposal.system, proposal.code).category

    def _place(self, fact: Fact) -> str:
        return self._places[id(fact)]

    @staticmethod
    def _stretch(fact: Fact) -> tuple[int, int]:
        """A sentence, or a part of an endless one."""
        return fact.sentence[1], (fact.sentence[1] - fact.spans[-1][1]) // 1000

    def lead(self, proposal: Proposal) -> Fact:
        if len(proposal.facts) == 1:
            return self._facts[id(proposal)][0]
        facts, least = self._facts[id(proposal)], self._best[id(proposal)] / 2
        return min(
            (fact for fact in facts if fact.score >= least),
            key=lambda fact: (_LEADING.get(self._place(fact), 2), fact.spans[0][0] - fact.sentence[0], -fact.score),
        )

    def words_round(self, fact: Fact) -> tuple[list[str], list[str]]:
        if id(fact) not in self._round:
            text, start, end = self._case.text, fact.spans[0][0], fact.spans[-1][1]
            before = text[max(fact.sentence[0], start - _REACH) : start]
            after = text[end : min(fact.sentence[1], end + _REACH)]
            self._round[id(fact)] = _WORD.findall(before.lower()), _WORD.findall(after.lower())
        return self._round[id(fact)]

    @cached_property
    def _whole(self) -> list[float]:
        case = self._case
        assessed = sum(score >= _SURE for score in self._assessed.values())
        headed = any(self._place(fact) in _LEADING for fact in case.facts)
        codes = sum(score >= _SURE for score in self._best.values())
        return [min(len(case.text), _LONG_NOTE), assessed, headed, codes, case.setting == "inpatient"]

    def row(self, proposal: Proposal, lead: Fact) -> list[float]:
        """All of `_COLUMNS` but the last."""
        return [*self._mentions(proposal), *self._leading(lead), *self._whole, *self._kind(proposal)]

    def _mentions(self, proposal: Proposal) -> list[float]:
        facts, size = self._facts[id(proposal)], len(self._case.text)
        best = max(facts, key=lambda fact: fact.score)
        states, sections = dict.fromkeys(_COLUMNS[4:10], 0.0), dict.fromkeys(_SECTIONS, 0.0)
        for fact in facts:
            status = {"present": "present", "absent": "denied"}.get(fact.status, "doubted")
            whose = "family" if fact.subject == "family" else "past" if fact.historical else "current"
            for scores, key in ((states, status), (states, whose), (sections, self._place(fact))):
                scores[key] = max(scores[key], fact.score)
        assessed = [fact for fact in facts if self._place(fact) in _LEADING]
        start, end, codes = best.spans[0][0], best.spans[-1][1], {fact.code for fact in facts}
        rivals = [
            fact
            for fact in self._by_sentence[self._stretch(best)]
            if fact.code not in codes
            and fact.type == best.type
            and fact.spans[0][0] < end
            and start < fact.spans[-1][1]
        ]
        rival = max((fact.score for fact in rivals), default=0)
        return [
            *(best.score, sum(fact.score for fact in facts), len(facts), sum(f.score >= _SURE for f in facts)),
            *states.values(),
            *sections.values(),
            sum(fact.score for fact in assessed),
            max((fact.score * self._prominence(fact) for fact in assessed), default=0),
            max((fact.score for fact in assessed if not fact.historical), default=0),
            not assessed and len(self._assessed_starts) > 0,
            *(facts[0].spans[0][0] / size, facts[-1].spans[0][0] / size, best.text.count(" "), len(best.spans)),
            *(rival, best.score - rival),
            max((fact.score for fact in rivals if len(fact.text) >= len(best.text)), default=0),
        ]

    def _prominence(self, fact: Fact) -> float:
        """1 for a mention that is a sentence by itself, as a problem's heading is."""
        before, after = self.words_round(fact)
        return 1 / (1 + len(before) / 2 + len(after) / 6)

    def _leading(self, lead: Fact) -> list[float]:
        text, (start, end), (before, after) = self._case.text, lead.sentence, self.words_round(lead)
        opens_line = not start or "\n" in text[max(0, start - 3) : start]
        return [
            *(_SECTIONS.index(self._place(lead)), lead.score, lead.historical, len(before), len(after)),
            text.count(" ", start, min(end, start + 5 * _REACH)),
            opens_line,
            sum(fact.score >= _SURE for fact in self._by_sentence[self._stretch(lead)]),
            bisect_left(self._assessed_starts, lead.spans[0][0]) if self._place(lead) in _LEADING else -1,
        ]

    def _kind(self, proposal: Proposal) -> list[float]:
        traits = self._code_set.traits(proposal.system, proposal.code)
        symptom_of = traits.explained_by
        causes = [id(p) for p in self._diagnoses if p.code in symptom_of and p is not proposal] if symptom_of else []
        kin = [id(other) for other in self._by_category[self.category(proposal)] if other is not proposal]
        return [
            traits.symptom,
            traits.lasting,
            *[
                max(map(scores.__getitem__, among)) if among else 0
                for among in (causes, kin)
                for scores in (self._best, self._assessed)
            ],
            any(flag.kind == "history" for flag in proposal.flags),
            self._facts[id(proposal)][0].type == PROCEDURE,
            sum(flag.kind == "question" for flag in proposal.flags),
            self._code_set.assumes_side(proposal),
        ]
