"""The tables of cues in `kb/`, and finding their cues in a note.

A cue is a phrase with a meaning and a reach: "denies" means `absent`, and reaches forward over a `list`.
`kb/scopes.tsv` defines each reach. `docs/reading.md` describes the tables.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, offsets
from shallowcode.learn.kept import kept
from shallowcode.learn.kernels import kernel, light_kernel
from shallowcode.records import STATUSES
from shallowcode.resources import kb_rows
from shallowcode.text import gaps
from shallowcode.text.phrases import Matches, Phrases, Trie, is_among, matches_in
from shallowcode.text.roles import AND_WORD, COMMA, IN_CUE, INSIDE_CUE, OR_WORD, fill_roles
from shallowcode.text.sections import Sentences
from shallowcode.text.tokens import ANY_YEAR, REPLY, UPPER, Tokens, form_hash
from shallowcode.text.words import BREAK, CONTENT, analyse

_OF_MASKS = ("masked", "preventable", "vaccine", "eponym")
MEANINGS = (*STATUSES, "family", "other", "personal", "historical", "current", *_OF_MASKS)
FORWARD, BACKWARD, BOTH, WITHIN, OPENING, CLOSING, PROPER, PROPER_BEFORE = range(8)
PASS, STOP, OR, NEXT = range(4)
UNLIMITED = 10**6
# Where a cue may have to stand, as bits. Of a phrase's rules, those for the last place that it has are taken.
ANYWHERE, AT_START, IN_SERIES, AT_CLOSE, AS_REPLY = 1, 2, 4, 8, 16

_DIRECTIONS = ("forward", "backward", "both", "within", "opening", "closing", "proper", "proper before")
_PLACES = {"-": ANYWHERE, "start": AT_START, "series": IN_SERIES, "close": AT_CLOSE, "reply": AS_REPLY}
_CLASSES = ("condition", "phrase", "predicate", "denial", "with", "and", "definite", "belief")
# A reach may need one of these, as "I do not think" needs a verb.
_NEEDED = ("verb", "effect", "tested")
_BITS = {name: 1 << at for at, name in enumerate((*MEANINGS, *_CLASSES, *_NEEDED))}
# A `phrase` end gives way within a list that has an "or". An "or" after another denial is of that one's list.
PHRASE_END, DENIAL = _BITS["phrase"], _BITS["denial"]
# A `predicate` says something of its own item, so a phrase ends where that starts: "no fever, cough is worse".
_PREDICATE = _BITS["predicate"]
_ITEM_TOKENS = 6
# What the second column of an `end` row may name, beside one of those.
_GROUPS = {"all": MEANINGS, "status": STATUSES, "subject": ("family", "other")}
# A cue with one of these meanings also ends others: a doubt is of today, and so is what follows it.
_ALSO_ENDS = {
    "absent": ("denial",),
    "possible": ("historical",),
    "hypothetical": ("historical",),
    "family": ("other", "personal"),
    "other": ("family", "personal"),
    "personal": ("subject",),
}
_SHARED_MEANINGS = ("define", "family", "other", "personal")
_SHARED_ENDS = ("all", "subject", "condition")
_COLON, _COMMA, _DOT, _QUESTION = map(ord, ":,.?")
_YES_LETTERS = 3
_SEPARATORS = tuple(map(ord, ":-–—?=|(["))
_NEXT_QUESTION_TOKENS = 5
_MOST_DETERMINERS = 4


class Rule(NamedTuple):
    phrase: str
    meaning: str
    reach: str


# The scope of a pair of a meaning and a reach. `meaning` is a position in `MEANINGS`, or -1 for a cue that only ends
# or hides others. Its reach ends at a cue whose `ends` has a bit of its `ended_by`. The rest are as in `kb/scopes.tsv`.
_FIELDS = ("meaning", "ends", "ended_by", "needs", "direction", "words", "tokens", "commas", "colons", "must")
SCOPE = np.dtype([(name, np.int64) for name in _FIELDS])


class Cues(NamedTuple):
    """A note's cues that have a meaning, in text order: the tokens `first:end`, and a position in `scopes`.

    By token, `ends` has the bits of what the cues that start there end, and `roles` is as in `roles.py`.
    `before` counts the cues that start before each token, and before the end.
    """

    first: Array
    end: Array
    scope: Array
    ends: Array
    roles: Array
    before: Array
    scopes: Array


class CueTable:
    """At each place the longest cue wins, unless the table's cues may be `overlapping`. One with a `name` is kept."""

    def __init__(self, rules: Callable[[], Sequence[Rule]], name: str | None, *, overlapping: bool = False) -> None:
        *trie, self._starts, self._scope, self._scopes = kept(name, lambda: _compiled(rules()))
        self._trie, self._overlapping = Trie(*trie), overlapping

    def find(self, tokens: Tokens, sentences: Sentences) -> Cues:
        rules = self._starts, self._scope, self._scopes
        cues, by_token = _find(self._trie, tokens, sentences, _determiners(), *rules, self._overlapping)
        return Cues(cues[0], cues[1], cues[2], by_token[0, :-1], by_token[1, :-1], by_token[2], self._scopes)


def _compiled(rules: Sequence[Rule]) -> list[Array]:
    """The trie, then three arrays: the rules of phrase `p` have the `scopes` at `scope[starts[p]:starts[p + 1]]`."""
    phrases, distinct = (
        Phrases([rule.phrase for rule in rules], fillers=_defined("filler")),
        dict[tuple[str, str], int](),
    )
    scope = np.array([distinct.setdefault(rule[1:], len(distinct)) for rule in rules], np.int16)
    starts = offsets(np.bincount(phrases.same, minlength=len(rules))).astype(np.int32)
    scopes = np.array([_scope(*pair) for pair in distinct], SCOPE)
    return [*phrases.trie, starts, scope[np.argsort(phrases.same, kind="stable")], scopes]


@cache
def _reaches() -> dict[str, list[str]]:
    return {name: columns for name, *columns in kb_rows("scopes.tsv")}


@cache
def _defined(name: str) -> list[str]:
    return [word for row in kb_rows("cues.tsv") if row[:2] == ["define", name] for word in row[2:]]


@cache
def _determiners() -> Array:
    return np.array(sorted(form_hash(analyse(word)) for word in _defined("determiner")))


def _bits(names: Iterable[str]) -> int:
    return sum({_BITS[meaning] for name in names for meaning in _GROUPS.get(name, (name,)) if name != "-"})


def _scope(meaning: str, reach: str) -> tuple[int, ...]:
    if meaning == "end" or reach == "none":
        return -1, _bits(reach.split()) if meaning == "end" else 0, 0, 0, FORWARD, 0, 0, STOP, STOP, ANYWHERE
    direction, words, tokens, commas, colons, must, ended_by, needs = _reaches()[reach]
    ends = _bits(("status", "condition") if must in ("close", "reply") else ()) | _bits(_ALSO_ENDS.get(meaning, ()))
    by_meaning = f"{meaning} phrase" if meaning in STATUSES else meaning
    return (
        -1 if meaning == "neutral" else MEANINGS.index(meaning),
        ends,
        0 if meaning == "neutral" else _bits(ended_by.replace("meaning", by_meaning).split()),
        _bits([needs]),
        _DIRECTIONS.index(direction),
        *(UNLIMITED if limit == "-" else int(limit) for limit in (words, tokens)),
        ("pass", "stop", "or", "next").index(commas),
        ("pass", "lead").index(colons),
        _PLACES[must],
    )


@kernel
def _find(
    trie: Trie,
    tokens: Tokens,
    sentences: Sentences,
    determiners: Array,
    starts: Array,
    scope: Array,
    scopes: Array,
    overlapping: bool,
) -> tuple[Array, Array]:
    """As rows, the three columns of `Cues` that are by cue, and the three that are by token."""
    found, size = matches_in(trie, tokens.form, tokens.gap), len(tokens.gap)
    matches, room = Matches(found[0], found[1], found[2]), 0
    for phrase in matches.phrase:
        room += starts[phrase + 1] - starts[phrase]
    places, cues = np.zeros(len(matches.first), np.int64), np.empty((3, room), np.int64)
    by_token, covered = np.zeros((3, size + 1), np.int64), np.zeros(size, np.int64)
    ends, roles, before = by_token[0], by_token[1], by_token[2]
    _fill_places(matches, tokens, sentences, determiners, places)
    count = _choose(matches, places, starts, scope, scopes, overlapping, cues, ends, covered)
    fill_roles(tokens, covered, roles)
    _end_before_predicates(ends, roles)
    chosen = np.empty((3, count), np.int64)
    for cue in range(count):
        chosen[0, cue], chosen[1, cue], chosen[2, cue] = cues[0, cue], cues[1, cue], cues[2, cue]
        before[cues[0, cue] + 1] += 1
    for token in range(size):
        before[token + 1] += before[token]
    return chosen, by_token


@light_kernel
def _choose(
    matches: Matches,
    places: Array,
    starts: Array,
    scope: Array,
    scopes: Array,
    overlapping: bool,
    cues: Array,
    ends: Array,
    covered: Array,
) -> int:
    """Fill the last three, and return the number of cues. `covered` is as `fill_roles` takes it.

    A phrase with no rule for its place is passed over. An end hides no other end, and a `phrase` end hides nothing.
    """
    count = free = free_for_ends = 0
    for at in range(len(places)):
        first, end, phrase = matches.first[at], matches.end[at], matches.phrase[at]
        hidden, place = first < free, 0
        for row in range(starts[phrase], starts[phrase + 1]):
            place = max(place, scopes[scope[row]]["must"] & places[at])
        if first < free_for_ends or (hidden and place > ANYWHERE):
            continue
        for row in range(starts[phrase], starts[phrase + 1]):
            rule = scopes[scope[row]]
            only_ends = rule["meaning"] < 0 and rule["ends"] != 0
            if rule["must"] != place or (hidden and not only_ends):
                continue
            ends[first] |= rule["ends"]
            for token in range(first, end):
                covered[token] |= IN_CUE | INSIDE_CUE * (first < token < end - 1)
            if not overlapping and rule["ends"] != PHRASE_END:
                free, free_for_ends = max(free, end), free_for_ends if only_ends else end
            if rule["meaning"] >= 0:
                cues[0, count], cues[1, count], cues[2, count] = first, end, scope[row]
                count += 1
    return count


@light_kernel
def _end_before_predicates(ends: Array, roles: Array) -> None:
    for at in range(len(ends)):
        for before in range(at - 1, max(0, at - _ITEM_TOKENS), -1) if ends[at] & _PREDICATE else range(0):
            if roles[before] in (COMMA, AND_WORD, OR_WORD):
                ends[before] |= PHRASE_END * (roles[before] != OR_WORD and before < at - 1)
                break


@light_kernel
def _fill_places(matches: Matches, tokens: Tokens, sentences: Sentences, determiners: Array, places: Array) -> None:
    """For each match, the bits of its places. One in a heading or across sentences has none."""
    mark, gap, kind, form, sentence = tokens.mark, tokens.gap, tokens.kind, tokens.form, 0
    for at in range(len(places)):
        first, end = matches.first[at], matches.end[at]
        while sentences.end[sentence] <= first:
            sentence += 1
        body, stop = sentences.body[sentence], sentences.end[sentence]
        if first < body or end > stop:
            continue
        start = first
        while start > max(body, first - _MOST_DETERMINERS) and gap[start] < gaps.WIDE:
            if not is_among(determiners, form[start - 1]):
                break
            start -= 1
        if start == body:
            places[at] = ANYWHERE | AT_START | AT_CLOSE * (first > body and end == stop)
            continue
        before = mark[start - 1]
        separated = before in _SEPARATORS or gap[start] >= gaps.WIDE or before == mark[max(0, start - 2)] == _DOT
        closes = end == stop or gap[end] >= gaps.CELL or (kind[end] == BREAK and mark[end] != _COLON)
        closes &= not (mark[first] == _QUESTION and end < stop and tokens.shape[end] & REPLY > 0)
        if not closes and before in _SEPARATORS:  # "Cough: no Nausea: yes"
            for later in range(end + 1, min(stop - 1, end + _NEXT_QUESTION_TOKENS)):
                closes |= mark[later] == before and tokens.shape[later + 1] & REPLY > 0
        if end == first + 1 and _is_bare_answer(tokens, body, first, stop):
            closes = separated = True
        places[at] = ANYWHERE | AT_CLOSE * closes | AS_REPLY * (closes and separated)
        places[at] |= AT_START * (separated or kind[start - 1] == BREAK) | IN_SERIES * (before == _COMMA)


@light_kernel
def _is_bare_answer(tokens: Tokens, body: int, at: int, stop: int) -> bool:
    """Whether it follows its question with no mark, in a line that ends with an answer: "Gout No Asthma Yes"."""
    shape = tokens.shape
    answers = shape[at] & shape[stop - 1] & REPLY > 0 and (at == stop - 1 or shape[at] & shape[stop - 1] & UPPER > 0)
    asked = tokens.kind[at - 1] == CONTENT or (tokens.mark[at - 1] == _COMMA and tokens.gap[at] == gaps.NONE)
    word = tokens.end[at] - tokens.start[at]
    return bool(answers and asked and 1 < word <= _YES_LETTERS and not (shape[body] | shape[at - 1]) & REPLY)


def _rules(rows: Iterable[list[str]]) -> Iterator[Rule]:
    classes: defaultdict[str, list[str]] = defaultdict(list, year=[ANY_YEAR])
    for meanings, reach, *phrases in rows:
        if meanings == "define":
            classes[reach] += [word for p in phrases for word in (classes[p[1:-1]] if p[0] == "{" else [p])]
            continue
        for phrase in phrases:
            choices = [classes[part[1:-1]] if part.startswith("{") else [part] for part in phrase.split()]
            for meaning in meanings.split("+"):
                yield from [Rule(" ".join(words), meaning, reach) for words in product(*choices)]


def assertion_rules(*, procedures: bool) -> list[Rule]:
    """Procedures have cues of their own: "the CT was negative" denies no CT."""
    rows = kb_rows("cues.tsv")
    if procedures:
        shared = (row for row in rows if row[0] in _SHARED_MEANINGS or (row[0] == "end" and row[1] in _SHARED_ENDS))
        rows = [*shared, *kb_rows("procedures/cues.tsv")]
    return list(_rules(rows))


def mask(phrase: str) -> Rule:
    """A phrase masks what is `within` it, or what stands `before` or `after` it in place of its star."""
    reach = "before" if phrase.startswith("*") else "after" if phrase.endswith("*") else "within"
    return Rule(phrase.strip("* "), "masked", reach)


def masking_rules(*, procedures: bool) -> list[Rule]:
    rules = [mask(phrase) for row in kb_rows("not_diagnoses.tsv") for phrase in row]
    return [*rules, *_rules(kb_rows("procedures/masks.tsv" if procedures else "masks.tsv"))]
