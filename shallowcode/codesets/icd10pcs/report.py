"""What a note says of its procedures: its titles, its sentences, and the phrases and places in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, TypeVar

from shallowcode.codesets.icd10pcs.anatomy import Place, places_in
from shallowcode.codesets.icd10pcs.drafts import Draft
from shallowcode.codesets.icd10pcs.phrases import Together, vocabulary
from shallowcode.codesets.wording import Mention, wording_of
from shallowcode.learn.memo import remembered
from shallowcode.problems.proposals import Case
from shallowcode.records import Fact, changed
from shallowcode.terminology.usual_procedures import UsualProcedures
from shallowcode.text.tokens import PROSE

# The sections that say what is being treated, the surest first.
DIAGNOSES = ("diagnoses", "initial", "assessment", "indication")
# These tell of other times or other people, or list an operation's risks.
_ELSEWHEN = ("history", "surgeries", "family", "social", "plan", "instructions", "medicines", "allergies", "review")
_BEFOREHAND = (*_ELSEWHEN, "indication", "story", "complaint")
# In an endless sentence, only this many tokens on each side are near.
_NEAR_TOKENS = 60

Tokens = tuple[int, int]
_Found = TypeVar("_Found", bound=tuple[Any, ...])


def among(found: Sequence[_Found], tokens: Tokens) -> Sequence[_Found]:
    """Those that start among some tokens, of mentions or places in text order."""
    return found[bisect_left(found, tokens[0], key=itemgetter(0)) : bisect_left(found, tokens[1], key=itemgetter(0))]


def distance(one: Mention | Place, other: Mention | Place) -> int:
    return max(other.first - one.end, one.first - other.end, 0)


class Report:
    """Each answer about the whole note is worked out once."""

    def __init__(self, case: Case, codes: UsualProcedures) -> None:
        self.document, self.wording, self.codes = case.document, wording_of(case.document), codes
        # An operative report is about one part of the body, and other notes are not.
        self.is_operative = case.kind == "operative"
        self._starts: list[int] = [*self.document.sentences.first.tolist(), len(self.document.tokens.start)]
        self._near: dict[Tokens, dict[str, list[Mention]]] = {}
        self._told: dict[Together, list[Mention]] = {}

    def draft(self, fact: Fact) -> Draft:
        place = self.wording.place(fact)
        return Draft(fact, place, fact.code, self.codes.open_positions(fact.code), self.is_title(place.end - 1))

    def implied(self, by: Draft, code: str, open_: str, words: Mention | None = None) -> Draft:
        """A procedure that no name gave, at some words or else at the mention that implies it."""
        fact, place = changed(by.fact, explanation=None), by.place
        if words:
            span, sentence = self.document.span_of(words.first, words.end), self.document.sentence_of[words.first]
            text, section = self.document.text[slice(*span)], self.document.section_at(words.first).name
            fact = changed(fact, spans=(span,), text=text, sentence=self.document.sentence_spans[sentence])
            fact, place = changed(fact, section=section), place._replace(first=words.first, end=words.end)
        return Draft(fact, place, code, open_, self.is_title(place.end - 1), is_implied=True)

    def sentence(self, place: Mention | Place, back: int = 0) -> Tokens:
        """The tokens of a mention's sentence, or of one so far before it."""
        at = max(bisect_right(self._starts, place.end - 1) - 1 - back, 0)
        if back:
            return max(self._starts[at], self._starts[at + 1] - _NEAR_TOKENS), self._starts[at + 1]
        first = max(self._starts[at], place.first - _NEAR_TOKENS)
        return min(first, place.first), min(self._starts[at + 1], place.end + _NEAR_TOKENS)

    def section(self, token: int) -> str | None:
        return self.document.section_of[bisect_right(self._starts, token) - 1].kind

    def is_title(self, token: int) -> bool:
        """Whether its sentence names a procedure under a heading for those, and tells no story."""
        at = bisect_right(self._starts, token) - 1
        return self.document.section_of[at].kind == "operation" and not self._tells(at)

    @remembered
    def _tells(self, sentence: int) -> bool:
        return bool((self.document.tokens.shape[self._starts[sentence] : self._starts[sentence + 1]] & PROSE).any())

    def words(self, place: Mention | Place) -> str:
        return self.document.text[slice(*self.document.span_of(place.first, place.end))]

    @cached_property
    def forms(self) -> list[str]:
        return self.wording.forms(0, self._starts[-1])

    @cached_property
    def places(self) -> list[Place]:
        return places_in(self.document)

    def is_of_now(self, token: int) -> bool:
        """Whether its section is about this patient's present illness."""
        return self.section(token) not in _ELSEWHEN

    def found(self, meaning: str | None) -> Sequence[Mention]:
        """Of `wording.tsv`, whatever their assertion."""
        return self.wording.found(meaning, vocabulary())

    def near(self, place: Mention, meaning: str) -> Sequence[Mention]:
        return self.phrases_near(place).get(meaning, ())

    def phrases_near(self, place: Mention) -> dict[str, list[Mention]]:
        """By meaning, the phrases in a mention's sentence."""
        if place[:2] not in self._near:
            found = self._near[place[:2]] = {}
            for phrase in self.wording.between(*self.sentence(place), vocabulary()):
                found.setdefault(phrase.meaning, []).append(phrase)
        return self._near[place[:2]]

    def beside(self, place: Mention, phrases: Together) -> list[Mention]:
        """The first of some phrases that all stand in a mention's sentence."""
        near = self.phrases_near(place)
        if phrases[0] not in near:
            return []
        found = [[phrase for phrase in near.get(meaning, ()) if _agrees(phrase, place)] for meaning in phrases]
        return found[0] if all(found) else []

    def told(self, phrases: Together) -> list[Mention]:
        """The first of some phrases, wherever one sentence of the account has them all."""
        if phrases not in self._told:
            firsts = filter(self.happens, self.found(phrases[0]))
            self._told[phrases] = [first for first in firsts if self.beside(first, phrases)]
        return self._told[phrases]

    def happens(self, phrase: Mention) -> bool:
        """Whether it is not denied, feared or past: "the risk of conversion to open" converts nothing."""
        if not phrase.holds or (section := self.section(phrase.first)) in _BEFOREHAND:
            return False
        # In the account of an operation, "the polyp was removed" and "the biopsy site" are of today.
        if self.is_operative and section in ("procedure", "operation", "findings"):
            return not self.near(phrase, "risk")
        return not phrase.assertion.historical and not self.near(phrase, "risk")


def _agrees(phrase: Mention, place: Mention) -> bool:
    """The "open" of "laparoscopic, possible open" says nothing, but that of a declined open repair does."""
    is_part = place.first <= phrase.first < place.end
    return is_part or phrase.holds or phrase.assertion[:2] == place.assertion[:2] or phrase.assertion[0] == "planned"
