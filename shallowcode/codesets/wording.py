"""The phrases that the guidelines look for in a note, each with its own assertion."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, product
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

import numpy as np

from shallowcode.records import Evidence, Fact
from shallowcode.resources import kb_rows
from shallowcode.terminology.concepts import Concept
from shallowcode.text import gaps
from shallowcode.text.assertion import Assertion
from shallowcode.text.document import Document
from shallowcode.text.phrases import Phrases
from shallowcode.text.tokens import CAPITALS

# In an endless sentence, only this many tokens on each side are near.
_NEAR_TOKENS = 25
_CATEGORY = len("I10")
_FIRST = itemgetter(0)


class Mention(NamedTuple):
    """The tokens `first:end`. `meaning` is a phrase's meaning in its table, or a fact's code."""

    first: int
    end: int
    meaning: str
    assertion: Assertion

    @property
    def holds(self) -> bool:
        """Whether it is affirmed of the patient, now or in the past."""
        return self.assertion.status == "present" and self.assertion.subject == "patient"

    def distance(self, other: "Mention") -> int:
        return max(other.first - self.end, self.first - other.end, 0)


def within(mentions: Sequence[Mention], first: int, end: int) -> Sequence[Mention]:
    """Those that start among the tokens `first:end`, of mentions in text order."""
    return mentions[bisect_left(mentions, first, key=_FIRST) : bisect_left(mentions, end, key=_FIRST)]


def spellings(phrase: str) -> Iterator[str]:
    """A phrase with each choice in its braces.

    >>> list(spellings("{cast|splint} {is|} off"))
    ['cast is off', 'cast off', 'splint is off', 'splint off']
    >>> list(spellings("{2..4} days"))
    ['2 days', '3 days', '4 days']
    """
    parts = map(_choices, phrase.replace("}", "{").split("{"))
    return (" ".join("".join(choice).split()) for choice in product(*parts))


def _choices(part: str) -> list[str]:
    least, dots, most = part.partition("..")
    return list(map(str, range(int(least), int(most) + 1))) if dots else part.split("|")


class _Entry(NamedTuple):
    meaning: str
    hides: bool
    capitals: bool


class Vocabulary:
    """Meanings with their phrases. One in capitals counts only in capitals. One after `!` hides those within it."""

    def __init__(self, rows: Iterable[tuple[str, Iterable[str]]], *, procedures: bool = False) -> None:
        listed = [(meaning, spelt) for meaning, phrases in rows for phrase in phrases for spelt in spellings(phrase)]
        self.phrases = Phrases([phrase.removeprefix("!") for _, phrase in listed])
        self.procedures = procedures
        self.entries: defaultdict[int, list[_Entry]] = defaultdict(list)
        for same, (meaning, phrase) in zip(self.phrases.same.tolist(), listed, strict=True):
            self.entries[same].append(_Entry(meaning, phrase[0] == "!", phrase.isupper()))


@cache
def _general() -> dict[str | None, Vocabulary]:
    """The vocabulary that has each meaning."""
    found: dict[str | None, Vocabulary] = {}
    for table in ("wording", "common_wording"):
        rows = [(meaning, phrases) for meaning, *phrases in kb_rows(f"guidelines/{table}.tsv")]
        found |= dict.fromkeys((meaning for meaning, _ in rows), Vocabulary(rows))
    return found


class Wording:
    """What one note says. Without a vocabulary, meanings are those of the wording tables in `kb/guidelines/`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found: dict[Vocabulary, dict[str | None, list[Mention]]] = {}

    def found(self, meaning: str | None, vocabulary: Vocabulary | None = None) -> Sequence[Mention]:
        """In text order, whatever their assertion. The meaning None stands for all of a vocabulary."""
        vocabulary = vocabulary or _general()[meaning]
        if vocabulary not in self._found:
            self._found[vocabulary] = self._search(vocabulary)
        return self._found[vocabulary].get(meaning, ())

    def current(self, meaning: str) -> list[Mention]:
        """Those that hold for the patient now."""
        return [mention for mention in self.found(meaning) if mention.assertion.is_current]

    def near(self, place: Mention, meaning: str | None, vocabulary: Vocabulary | None = None) -> list[Mention]:
        """Those that hold, in a mention's sentence."""
        found = self.found(meaning, vocabulary)
        return [mention for mention in within(found, *self.around(place)) if mention.holds] if found else []

    def before(self, place: Mention, meaning: str, tokens: int) -> list[Mention]:
        """Those that hold, and end at most so many tokens before a mention."""
        return [mention for mention in self.near(place, meaning) if 0 <= place.first - mention.end <= tokens]

    def after(self, place: Mention, meaning: str, tokens: int) -> list[Mention]:
        return [mention for mention in self.near(place, meaning) if 0 <= mention.first - place.end <= tokens]

    def says(self, fact: Fact, meaning: str) -> bool:
        return bool(self.found(meaning) and self.near(self.place(fact), meaning))

    def place(self, fact: Fact) -> Mention:
        tokens = self.document.tokens_in((fact.spans[0][0], fact.spans[-1][1]))
        assertion = Assertion(fact.status, fact.subject, fact.historical, ())
        return Mention(int(tokens.start), int(tokens.stop), fact.code, assertion)

    def around(self, place: Mention) -> tuple[int, int]:
        """The tokens of a mention's sentence, or in a very long one those round it."""
        starts = self._sentence_starts
        after = bisect_left(starts, place.end)
        first = max(starts[after - 1], place.first - _NEAR_TOKENS)
        return min(first, place.first), min(starts[after], place.end + _NEAR_TOKENS)

    def section(self, place: Mention) -> str | None:
        return self.document.section_at(place.end - 1).kind

    def forms(self, first: int, end: int) -> list[str]:
        words = self.document.words
        return [words[word].form for word in self.document.tokens.word[max(first, 0) : max(end, 0)].tolist()]

    def evidence(self, place: Mention) -> Evidence:
        start, end = self.document.span_of(place.first, place.end)
        return Evidence(fact=None, spans=((start, end),), text=self.document.text[start:end])

    def is_masked(self, words: Mention) -> bool:
        """Whether they are part of a phrase that states no diagnosis, as in "reflux precautions"."""
        return bool(self.document.masked(np.array([0, words.end - words.first]), np.arange(words.first, words.end))[0])

    def fact(self, words: Mention, concept: Concept, score: float) -> Fact:
        """Some words as a fact of that concept, with their assertion."""
        document, evidence = self.document, self.evidence(words)
        status, subject, historical, *_ = words.assertion
        return Fact(
            code=concept.code,
            system=concept.system,
            name=concept.name,
            type=concept.type,
            spans=evidence.spans,
            text=evidence.text,
            sentence=document.sentence_spans[document.sentence_of[words.first]],
            section=document.section_at(words.first).name,
            score=score,
            status=status,
            subject=subject,
            historical=historical,
        )

    def mention(self, first: int, end: int, meaning: str) -> Mention:
        """Any tokens, with their assertion."""
        return Mention(first, end, meaning, self._assertions([(first, end)], procedures=False)[0])

    @cached_property
    def code_shapes(self) -> list[Mention]:
        """The words that are spelt like an ICD-10-CM code, each with that code as its meaning."""
        tokens, text, found = self.document.tokens, self.document.text, []
        capitals = np.flatnonzero((tokens.shape & CAPITALS > 0) & (tokens.end - tokens.start >= _CATEGORY))
        for first, start in zip(capitals.tolist(), tokens.start[capitals].tolist(), strict=True):
            if text[start + 1].isdecimal() and not tokens.expanded[first]:
                dot = slice(first + 1, first + 3)
                dotted = tokens.gap[dot].tolist() == [gaps.NONE] * 2 and tokens.mark[dot].tolist() == [ord("."), 0]
                end = first + (3 if dotted else 1)
                bare = text[start : tokens.end[end - 1]].replace(".", "").upper()
                found.append((first, end, f"{bare[:_CATEGORY]}.{bare[_CATEGORY:]}".rstrip(".")))
        assertions = self._assertions([shape[:2] for shape in found], procedures=False)
        return [Mention(*shape, assertion) for shape, assertion in zip(found, assertions, strict=True)]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [*self.document.sentences.first.tolist(), len(self.document.tokens.start)]

    def _search(self, vocabulary: Vocabulary) -> dict[str | None, list[Mention]]:
        """For each meaning, the longest phrases from left to right."""
        tokens, free, matched = self.document.tokens, dict[str, int](), []
        for first, end, phrase in zip(*(column.tolist() for column in vocabulary.phrases.every(tokens)), strict=True):
            for meaning, hides, capitals in vocabulary.entries[phrase]:
                if end > free.get(meaning, 0) and (not capitals or tokens.shape[first] & CAPITALS):
                    if not hides and first >= free.get(meaning, 0):
                        matched.append((first, end, meaning))
                    free[meaning] = end
        assertions = self._assertions([match[:2] for match in matched], procedures=vocabulary.procedures)
        mentions = [Mention(*match, assertion) for match, assertion in zip(matched, assertions, strict=True)]
        found: dict[str | None, list[Mention]] = {None: mentions}
        for mention in mentions:
            found.setdefault(mention.meaning, []).append(mention)
        return found

    def _assertions(self, places: Sequence[tuple[int, int]], *, procedures: bool) -> list[Assertion]:
        if not places:
            return []
        words = np.array([token for first, end in places for token in range(first, end)])
        starts = np.array([0, *accumulate([end - first for first, end in places])])
        return self.document.assertions(starts, words, procedures=procedures)


_WORDINGS: WeakKeyDictionary[Document, Wording] = WeakKeyDictionary()


def wording_of(document: Document) -> Wording:
    """Each document is searched once. Its wording lasts as long as it does, and does not keep it alive."""
    if (wording := _WORDINGS.get(document)) is None:
        wording = _WORDINGS[document] = Wording(proxy(document))
    return wording
