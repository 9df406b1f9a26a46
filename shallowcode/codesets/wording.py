"""The phrases that the guidelines look for in a note, each with its own assertion."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary, proxy

import numpy as np

from shallowcode.codesets.vocabulary import Vocabulary
from shallowcode.learn.arrays import Array, runs
from shallowcode.learn.memo import Memo, remembered
from shallowcode.records import Evidence, Fact
from shallowcode.resources import kb_rows
from shallowcode.terminology.concepts import Concept
from shallowcode.text import gaps
from shallowcode.text.assertion import Assertion
from shallowcode.text.document import Document
from shallowcode.text.tokens import CODE_LIKE

# In an endless sentence, only this many tokens on each side are near.
_NEAR_TOKENS = 25
_MOST_VOCABULARIES = 100
_CATEGORY = len("I10")
_FIRST = itemgetter(0)
_Read = TypeVar("_Read")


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


@cache
def _general() -> Vocabulary:
    return Vocabulary(((meaning, phrases) for meaning, *phrases in kb_rows("guidelines/wording.tsv")), "wording")


class _Found(dict[str | None, Sequence[Mention]]):
    """By meaning, where a note has a vocabulary's phrases. Most are never asked for, and never become mentions."""

    def __init__(self, document: Document, vocabulary: Vocabulary | None) -> None:
        self._document, self._vocabulary = document, vocabulary or _general()
        self._rows = self._vocabulary.search(document.tokens)
        self._numbers = self._rows[2].tolist()
        self._present = set(self._numbers)

    def __missing__(self, meaning: str | None) -> Sequence[Mention]:
        rows: Sequence[int] = ()
        if meaning is None:
            rows = range(len(self._numbers))
        elif (number := self._vocabulary.numbers.get(meaning)) in self._present:
            rows = (self._rows[2] == number).nonzero()[0].tolist()
        found = self[meaning] = self._mentions(rows)
        return found

    def between(self, first: int, end: int) -> Sequence[Mention]:
        """Of any meaning, those that start among some tokens."""
        starts = self._rows[0].data
        return self._mentions(range(bisect_left(starts, first), bisect_left(starts, end)))

    @cached_property
    def _columns(self) -> tuple[memoryview, memoryview, memoryview]:
        """Each phrase's first token, its end, and the number that gives its assertion."""
        first, end = self._rows[0], self._rows[1]
        reached = self._document.meanings(*runs(first, end), procedures=self._vocabulary.procedures)
        return first.data, end.data, reached.data

    def _mentions(self, rows: Sequence[int]) -> Sequence[Mention]:
        if not rows:
            return ()
        (first, end, reached), numbers, meanings = self._columns, self._numbers, self._vocabulary.meanings
        decided = self._document.decided[self._vocabulary.procedures]
        return [Mention(first[row], end[row], meanings[numbers[row]], decided[reached[row]]) for row in rows]


def _runs(firsts: Sequence[int], ends: Sequence[int]) -> tuple[Array, Array]:
    return runs(*np.array([firsts, ends], np.int64))


class Wording:
    """What one note says. Without a vocabulary, meanings are those of `kb/guidelines/wording.tsv`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._found = Memo(partial(_Found, document), _MOST_VOCABULARIES)

    def found(self, meaning: str | None, vocabulary: Vocabulary | None = None) -> Sequence[Mention]:
        """In text order, whatever their assertion. The meaning None stands for all of a vocabulary."""
        return self._found[vocabulary][meaning]

    def between(self, first: int, end: int, vocabulary: Vocabulary) -> Sequence[Mention]:
        """All of a vocabulary's that start among some tokens."""
        return self._found[vocabulary].between(first, end)

    @remembered
    def derived(self, reader: Callable[["Wording"], _Read]) -> _Read:
        """What a reader makes of this wording, once for all who ask."""
        return reader(proxy(self))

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
        return Mention(tokens.start, tokens.stop, fact.code, assertion)

    def around(self, place: Mention) -> tuple[int, int]:
        """The tokens of a mention's sentence, or in a very long one those round it."""
        starts = self._sentence_starts
        after = bisect_left(starts, place.end)
        first = max(starts[after - 1], place.first - _NEAR_TOKENS)
        return min(first, place.first), min(starts[after], place.end + _NEAR_TOKENS)

    def section(self, place: Mention) -> str | None:
        return self.document.section_at(place.end - 1).kind

    def forms(self, first: int, end: int) -> list[str]:
        words = self.document.tokens.word.data[max(first, 0) : max(end, 0)]
        return list(map(self.document.words.forms.__getitem__, words))

    def evidence(self, place: Mention) -> Evidence:
        start, end = self.document.span_of(place.first, place.end)
        return Evidence(fact=None, spans=((start, end),), text=self.document.text[start:end])

    def is_masked(self, words: Mention) -> bool:
        """Whether they are part of a phrase that states no diagnosis, as in "reflux precautions"."""
        return self.document.masked(*_runs([words.first], [words.end]))[0]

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
        return Mention(first, end, meaning, self.document.assertions(*_runs([first], [end]))[0])

    @cached_property
    def code_shapes(self) -> list[Mention]:
        """The words that are spelt like an ICD-10-CM code, each with that code as its meaning."""
        tokens, text, found = self.document.tokens, self.document.text, []
        for first in (tokens.shape & CODE_LIKE).nonzero()[0].tolist():
            if not tokens.expanded[first]:
                dot = slice(first + 1, first + 3)
                dotted = tokens.gap[dot].tolist() == [gaps.NONE] * 2 and tokens.mark[dot].tolist() == [ord("."), 0]
                end = first + (3 if dotted else 1)
                bare = text[slice(*self.document.span_of(first, end))].replace(".", "").upper()
                found.append((first, end, f"{bare[:_CATEGORY]}.{bare[_CATEGORY:]}".rstrip(".")))
        assertions = self.document.assertions(*_runs([f[0] for f in found], [f[1] for f in found])) if found else ()
        return [Mention(*shape, assertion) for shape, assertion in zip(found, assertions, strict=True)]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [*self.document.sentences.first.tolist(), len(self.document.tokens.start)]


_WORDINGS: WeakKeyDictionary[Document, Wording] = WeakKeyDictionary()


def wording_of(document: Document) -> Wording:
    """Each document is searched once. Its wording lasts as long as it does, and does not keep it alive."""
    if (wording := _WORDINGS.get(document)) is None:
        wording = _WORDINGS[document] = Wording(proxy(document))
    return wording
