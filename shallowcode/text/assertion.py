"""Whether a fact is present, whose it is and whether it is past, by rules after ConText (Harkema et al., 2009)."""

from collections.abc import Sequence
from typing import NamedTuple

from shallowcode.text.cues import Cue, assertion_rules, forms_of, masking_rules
from shallowcode.text.passages import Passage
from shallowcode.text.sections import section_kind
from shallowcode.text.words import BREAK, CONTENT

# Where several reach a fact, the first wins: "if there is no fever" supposes, "no findings suggestive of" denies.
_STATUSES = ("present", "hypothetical", "absent", "possible")
# "Declined the planned scan" denies, and "will consider a scan" supposes.
_PROCEDURE_STATUSES = ("absent", "hypothetical", "planned", "present")
_CLAUSE_WORDS = 6
_BACK_WORDS = 3


class Assertion(NamedTuple):
    status: str
    subject: str
    historical: bool
    cues: tuple[str, ...]


class Assertions:
    """The cues of one passage. If `masked`, a disease's name in "shingles vaccine" is no fact."""

    def __init__(self, passage: Passage, *, masked: bool = False, procedures: bool = False) -> None:
        self._passage = passage
        self._procedures = procedures
        self._tokens = passage.tokens
        self._forms = forms = forms_of(passage.tokens)
        self._cues = list(assertion_rules(procedures=procedures).find(passage.tokens, forms))
        self._masks = list(masking_rules().find(passage.tokens, forms, overlapping=True)) if masked else []

    def of(self, words: Sequence[int]) -> Assertion | None:
        """For the fact whose words are these tokens, in rising order; None if it is masked.

        A cue among the fact's own words is part of its name, as in "migraine without aura".
        """
        if any(self._masked(mask, words) for mask in self._masks):
            return None
        if self._procedures and self._is_no_procedure(words):
            return None
        cues = [cue for cue in self._cues if not any(cue.start <= word < cue.end for word in words)]
        reasons = {cue.rule.meaning: f'"{self._quote(cue)}"' for cue in cues if self._reaches(cue, words, cues)}
        kind = section_kind(self._passage.section)
        if kind in ("family", "history"):
            reasons.setdefault("family" if kind == "family" else "historical", f"section {self._passage.section}")
        if self._procedures and "current" in reasons and kind != "history":
            reasons.pop("historical", None)
        if self._procedures and kind in ("plan", "instructions") and not reasons:
            reasons["planned"] = f"section {self._passage.section}"
        statuses = _PROCEDURE_STATUSES if self._procedures else _STATUSES
        status = next((status for status in statuses if status in reasons), "present")
        named = tuple(f"{key}: {reasons[key]}" for key in (status, "family", "historical") if key in reasons)
        return Assertion(status, "family" if "family" in reasons else "patient", "historical" in reasons, named)

    def _is_no_procedure(self, words: Sequence[int]) -> bool:
        """A stone "removed from the bladder" removes no bladder, and a line "in place" is not being placed."""
        opening, ending = self._forms[words[0] : words[0] + 2], self._forms[words[-1] - 1 : words[-1] + 1]
        return opening in (("removed", "from"), ("removed", "out")) or ending == ("in", "place")

    def _quote(self, cue: Cue) -> str:
        tokens = self._tokens[cue.start : cue.end]
        dated = (token.word.form for token in tokens if token.word.form.isdigit() and len(token.word.form) == 4)
        return cue.rule.phrase.replace("1900", next(dated, "1900"))

    def _masked(self, mask: Cue, words: Sequence[int]) -> bool:
        if mask.rule.reach == "within":
            inside = mask.start <= words[0] and words[-1] < mask.end
            return inside and (words[0], words[-1] + 1) != (mask.start, mask.end)
        if mask.rule.reach == "before":
            return mask.start == words[-1] + 1
        return mask.end == words[0] or (mask.end + 1 == words[0] and self._tokens[mask.end].word.form in ("the", "a"))

    def _reaches(self, cue: Cue, words: Sequence[int], cues: Sequence[Cue]) -> bool:
        meaning, reach = cue.rule.meaning, cue.rule.reach
        if meaning in ("end", "neutral"):
            return False
        if reach == "sentence":
            return True
        backward = reach in ("back", "answer", "previous")
        # A cue between a fact's words reaches it: "the knee shows no effusion".
        later = [word for word in words if word >= cue.end]
        if backward == bool(later):
            return False
        start, end = (words[-1] + 1, cue.start) if backward else (cue.end, later[0])
        if any(start <= other.start and other.end <= end and _ends(other, cue) for other in cues):
            return False
        between = self._tokens[start:end]
        marks = [token.word.form for token in between if token.word.kind == BREAK]
        if self._crosses_dash(start, end) or ":" in marks[reach == "list" :]:
            return False
        if reach in ("next", "previous"):
            return not between
        if backward:
            limit = 1 if reach == "answer" else _BACK_WORDS + 2 * (meaning == "historical")
            return "," not in marks and self._words_between(start, end) <= limit
        if self._closes_bracket(marks):
            return False
        if reach == "clause":
            listed = any(token.word.form in ("or", "nor") for token in self._tokens[start : end + 8])
            return listed if "," in marks else self._words_between(start, end) <= _CLAUSE_WORDS
        return True

    def _words_between(self, start: int, end: int) -> int:
        return sum(token.word.kind == CONTENT and not token.expanded for token in self._tokens[start:end])

    def _crosses_dash(self, start: int, end: int) -> bool:
        """Whether a dash with spaces round it lies between, other than straight after the cue."""
        tokens = self._tokens
        return any(
            tokens[at].word.form in "-–—" and tokens[at - 1].end < tokens[at].start < tokens[at + 1].start - 1
            for at in range(start + 1, min(end, len(tokens) - 1))
        )

    @staticmethod
    def _closes_bracket(marks: Sequence[str]) -> bool:
        """A cue in brackets stays in them."""
        return marks.count(")") > marks.count("(")


def _ends(other: Cue, cue: Cue) -> bool:
    """Whether `other`, between a cue and a fact, ends the cue's reach."""
    meaning = cue.rule.meaning
    if other.rule.meaning != "end":
        answered = other.rule.reach == "answer"
        return answered or (meaning == "historical" and other.rule.meaning in ("possible", "hypothetical"))
    # "If pain increases or she has fever, ..." goes on supposing past a new subject or verb.
    if meaning == "hypothetical" and cue.rule.reach == "list":
        return other.rule.phrase in (";", "but", "however", "his", "her", "their", "will", "we", "i", "continue")
    return other.rule.reach in ("all", meaning) or (other.rule.reach == "status" and meaning in (*_STATUSES, "planned"))
