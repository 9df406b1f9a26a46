"""The tables of cues in `kb/`, and finding their cues in a note.

A cue is a phrase with a meaning and a reach: "denies" means `absent`, and reaches forward over a `list`.
`kb/scopes.tsv` defines each reach. `kb/README.md` describes the tables.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, kernel, offsets
from shallowcode.records import STATUSES
from shallowcode.resources import kb_rows
from shallowcode.text import gaps
from shallowcode.text.phrases import Matches, Phrases
from shallowcode.text.sections import Sentences
from shallowcode.text.tokens import ANY_YEAR, Tokens
from shallowcode.text.words import BREAK

MEANINGS = (*STATUSES, "family", "other", "historical", "current", "masked")
FORWARD, BACKWARD, BOTH, WITHIN, OPENING, CLOSING = range(6)
PASS, STOP, OR = range(3)
UNLIMITED = 10**6

_FREE, _CLOSE, _REPLY = range(3)
_BITS = {name: 1 << at for at, name in enumerate((*MEANINGS, "condition"))}
# What the second column of an `end` row may name, beside a single meaning or `condition`.
_GROUPS = {"all": MEANINGS, "status": STATUSES, "subject": ("family", "other")}
# A cue with one of these meanings also ends others: a doubt is of today, and so is what follows it.
_ENDED_BY = {"possible": ("historical",), "hypothetical": ("historical",), "family": ("other",), "other": ("family",)}
_SHARED_ENDS = ("all", "subject", "condition")
_COLON = ord(":")
_SEPARATORS = tuple(map(ord, ":-–—?=|"))
_NEXT_QUESTION_TOKENS = 4


class Rule(NamedTuple):
    phrase: str
    meaning: str
    reach: str


class Scopes(NamedTuple):
    """By rule. `meaning` is a position in `MEANINGS`, or -1 for a cue that only ends or hides others.

    A cue's reach ends at a cue whose `ends` has a bit of its `ended_by`. The rest are the columns of `kb/scopes.tsv`.
    """

    meaning: Array
    ends: Array
    ended_by: Array
    direction: Array
    words: Array
    tokens: Array
    commas: Array
    colons: Array
    must: Array


class Cues(NamedTuple):
    """A note's cues in text order: the tokens `first:end`, and the position of the rule."""

    first: Array
    end: Array
    rule: Array


class CueTable:
    """At each place the longest cue wins, unless the table's cues may be `overlapping`."""

    def __init__(self, rules: Sequence[Rule], *, overlapping: bool = False) -> None:
        self._phrases, self._overlapping = Phrases([rule.phrase for rule in rules]), overlapping
        order = np.argsort(self._phrases.same, kind="stable")
        self._rule_starts = offsets(np.bincount(self._phrases.same, minlength=len(rules)))
        self.rules = [rules[at] for at in order.tolist()]
        self.scopes = Scopes(*np.array([_scope(rule.meaning, rule.reach) for rule in self.rules]).T.copy())

    def find(self, tokens: Tokens, sentences: Sentences) -> Cues:
        matches = self._phrases.every(tokens)
        return Cues(*_chosen(matches, self._rule_starts, self.scopes.must, tokens, sentences, self._overlapping))


@cache
def _reaches() -> dict[str, list[str]]:
    return {name: columns for name, *columns in kb_rows("scopes.tsv")}


def _bits(names: Iterable[str]) -> int:
    return sum({_BITS[meaning] for name in names for meaning in _GROUPS.get(name, (name,))})


@cache
def _scope(meaning: str, reach: str) -> tuple[int, ...]:
    if meaning in ("end", "neutral"):
        return -1, _bits(reach.split()) if meaning == "end" else 0, 0, FORWARD, 0, 0, STOP, 0, _FREE
    direction, words, tokens, commas, colons, must, ended_by = _reaches()[reach]
    return (
        MEANINGS.index(meaning),
        _bits(_ENDED_BY.get(meaning, ()) if must == "-" else ("all", "condition")),
        0 if ended_by == "-" else _BITS[meaning if ended_by == "meaning" else ended_by],
        ("forward", "backward", "both", "within", "opening", "closing").index(direction),
        *(UNLIMITED if limit == "-" else int(limit) for limit in (words, tokens)),
        ("pass", "stop", "or").index(commas),
        UNLIMITED if colons == "-" else int(colons),
        ("-", "close", "reply").index(must),
    )


@kernel
def _chosen(
    matches: Matches, rule_starts: Array, must: Array, tokens: Tokens, sentences: Sentences, overlapping: bool
) -> tuple[Array, Array, Array]:
    """Of a phrase's rules, those for an answer hold if it stands as one, and else its others."""
    found = [0] * 0  # numba needs the type.
    free = 0
    for at in range(len(matches.first)):
        first, end, phrase = matches.first[at], matches.end[at], matches.phrase[at]
        sentence = np.searchsorted(sentences.first, first, side="right") - 1
        body, stop = sentences.body[sentence], sentences.end[sentence]
        if first < max(free, body) or end > stop:
            continue
        before, place = len(found), _place(tokens, first, end, body, stop)
        for wanted in range(place, -1, -1):
            for rule in range(rule_starts[phrase], rule_starts[phrase + 1]):
                if must[rule] == wanted:
                    found.extend((first, end, rule))
            if len(found) > before:
                free = first + 1 if overlapping else end
                break
    rows = np.array(found).reshape(-1, 3)
    return rows[:, 0].copy(), rows[:, 1].copy(), rows[:, 2].copy()


@kernel
def _place(tokens: Tokens, first: int, end: int, body: int, stop: int) -> int:
    """Whether a phrase closes its item ("pneumonia ruled out"), and also follows a separator ("Cough: no")."""
    if first == body:
        return _FREE
    mark, gap = tokens.mark, tokens.gap
    separated = mark[first] in _SEPARATORS or gap[first] >= gaps.WIDE
    closes = end == stop or gap[end] >= gaps.CELL or (tokens.kind[end] == BREAK and mark[end] != _COLON)
    if not closes and mark[first] in _SEPARATORS and end - first > 1:  # "Cough: no  Nausea: yes"
        closes = (mark[end + 1 : min(stop, end + _NEXT_QUESTION_TOKENS)] == mark[first]).any()
    return (_REPLY if separated else _CLOSE) if closes else _FREE


def _rules(rows: Iterable[list[str]]) -> Iterator[Rule]:
    classes: defaultdict[str, list[str]] = defaultdict(list, year=[ANY_YEAR])
    for meanings, reach, *phrases in rows:
        if meanings == "define":
            classes[reach] += [word for p in phrases for word in (classes[p[1:-1]] if p[0] == "{" else [p])]
            continue
        for phrase in phrases:
            choices = [classes[part[1:-1]] if part.startswith("{") else [part] for part in phrase.split()]
            written = [" ".join(words) for words in product(*choices)]
            if reach == "reply":
                written += [f"{separator} {words}" for separator in map(chr, _SEPARATORS) for words in written]
            yield from (Rule(words, meaning, reach) for words in written for meaning in meanings.split("+"))


@cache
def assertion_cues(*, procedures: bool = False) -> CueTable:
    """Procedures have cues of their own: "the CT was negative" denies no CT."""
    rows = kb_rows("cues.tsv")
    if procedures:
        shared = (r for r in rows if r[0] in ("define", "family", "other") or (r[0] == "end" and r[1] in _SHARED_ENDS))
        rows = [*shared, *kb_rows("procedures/cues.tsv")]
    return CueTable(list(_rules(rows)))


@cache
def masking_cues(*, procedures: bool = False) -> CueTable:
    """A phrase masks what is `within` it, or what stands `before` or `after` it in place of its star."""
    phrases = [phrase for row in kb_rows("not_diagnoses.tsv") for phrase in row]
    reach = {(True, False): "before", (False, True): "after", (False, False): "within"}
    rules = [Rule(p.strip("* "), "masked", reach[p.startswith("*"), p.endswith("*")]) for p in phrases]
    return CueTable([*rules, *_rules(kb_rows("procedures/masks.tsv") if procedures else ())], overlapping=True)
