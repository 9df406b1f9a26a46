"""What the chosen codes do to each other. Only a sure code changes another."""

from shallowcode.codesets.icd10cm.tables import (
    Combination,
    Patterns,
    combinations,
    combinations_opened_by,
    explaining,
    history_code,
)
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.codesets.wording import wording_of
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.records import Flag


class Claim:
    """A note's ICD-10-CM proposals by code. Those that score at least `sure` are chosen."""

    def __init__(self, codes: Tabular, case: Case, proposals: list[Proposal], sure: float) -> None:
        self._codes = codes
        self._case = case
        self._sure = sure
        self.proposals = {proposal.code: proposal for proposal in proposals}

    def chosen(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals.values() if proposal.score >= self._sure]

    def join_sides(self) -> None:
        """Right and left become the bilateral code, where there is one."""
        for proposal in self.chosen():
            group = self._codes.sides(proposal.code)
            both = [other for other in self.chosen() if other.code in group.values()] if "bilateral" in group else []
            codes = {other.code for other in both}
            if len(codes) > 1 and (group["bilateral"] in codes or {group["right"], group["left"]} <= codes):
                flag = Flag(kind="laterality", message="Both sides", guideline="I.B.13", codes=tuple(sorted(codes)))
                for code in codes:
                    del self.proposals[code]
                self._add(group["bilateral"], both, flag, max(other.score for other in both))

    def combine(self) -> None:
        chosen = self.chosen()
        opened = _opened(chosen)
        for at, rule in enumerate(combinations()):
            if at in opened and self._apply(rule, chosen):
                opened = _opened(chosen := self.chosen())

    def _apply(self, rule: Combination, chosen: list[Proposal]) -> bool:
        found = [[proposal for proposal in chosen if proposal.code in need] for need in rule.needs]
        parts = [proposal for matching in found for proposal in matching]
        if not all(found) or any(proposal.code in lack for lack in rule.lacks for proposal in chosen):
            return False
        if rule.gives and len(found) > 1 and any(map(self._is_unrelated, parts)):
            return False
        category = found[0][0].code[:3]
        if (gives := self._codes.nearest(rule.gives and rule.gives.replace("*", category))) is None and rule.gives:
            return False
        replaces = Patterns(pattern.replace("*", category) for pattern in rule.replaces)
        replaced = [self.proposals.pop(code) for code in list(self.proposals) if code in replaces]
        codes = tuple(sorted({proposal.code for proposal in parts}))
        if gives is None:
            gone = tuple(proposal.code for proposal in replaced)
            flag = Flag(kind="combination", message=f"Covers {', '.join(gone)}", guideline=rule.guideline, codes=gone)
            found[0][0].flags.append(flag)
            return True
        kind, verb = ("combination", "Combines") if len(found) > 1 else ("companion", "Goes with")
        flag = Flag(kind=kind, message=f"{verb} {', '.join(codes)}", guideline=rule.guideline, codes=codes)
        score = min(max(proposal.score for proposal in matching) for matching in found)
        self._add(gives, parts, flag, score)
        return True

    def _is_unrelated(self, proposal: Proposal) -> bool:
        return any(wording_of(self._case.document).says(self._case.facts[at], "unrelated") for at in proposal.facts)

    def _add(self, code: str, parts: list[Proposal], flag: Flag, score: float) -> None:
        proposal = self.proposals.setdefault(code, self._codes.proposal(code, [], []))
        proposal.facts = sorted({at for part in (proposal, *parts) for at in part.facts})
        proposal.score = max(proposal.score, score)
        proposal.flags.append(flag)

    def drop_covered(self) -> None:
        """A diagnosis covers its routine symptoms, its own unspecified code, and a history of itself."""
        chosen = sorted(self.chosen(), key=lambda proposal: -proposal.score)
        for code in list(self.proposals):
            symptom_of, vague = explaining(code), self._codes.is_vague(code)
            for other in chosen:
                if other.code == code or other.code not in self.proposals:
                    continue
                if symptom_of and other.code in symptom_of:
                    kind, message, guideline = "symptom", f"Explains {code}, which is not coded apart", "I.B.5"
                elif vague and self._codes.refines(other.code, code):
                    kind, message, guideline = "specificity", f"Says more than {code}", "I.B.2"
                elif code[0] == "Z" and history_code("personal", other.code) == code:
                    kind, message, guideline = "history", f"Still present, so not coded as {code}", "I.C.21.c.4"
                else:
                    continue
                if self.proposals.pop(code).score >= self._sure:
                    other.flags.append(Flag(kind=kind, message=message, guideline=guideline, codes=(code,)))
                break


def _opened(chosen: list[Proposal]) -> set[int]:
    return {at for proposal in chosen for at in combinations_opened_by(proposal.code)}
