"""Which cues reach a span, after ConText (Harkema et al., 2009). `tests/text/test_scope.py` has the plain twin."""

from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import light_kernel
from shallowcode.text.cues import (
    AT_CLOSE,
    BACKWARD,
    BOTH,
    CLOSING,
    DENIAL,
    FORWARD,
    MEANINGS,
    NEXT,
    OPENING,
    OR,
    PASS,
    PHRASE_END,
    PROPER,
    PROPER_BEFORE,
    WITHIN,
    Cues,
)
from shallowcode.text.lines import holds
from shallowcode.text.roles import AND_WORD, CLOSE, COLON, COMMA, CUE_WORD, DASH, OPEN, OR_WORD, SEMICOLON, WORD
from shallowcode.text.sections import Sentences
from shallowcode.text.tokens import CAPITALS, INITIAL, LOWER, POSSESSIVE, UPPER

# No cue reaches further than this many tokens, so that an endless sentence costs no more than short ones.
FURTHEST = 120
# A list's "or" may stand this many tokens after the span.
LIST_TOKENS = 40
# A set of meanings takes this many bits.
BITS = len(MEANINGS)

_BLOCKED, _CLEAR, _OPENED = range(3)


class Spans(NamedTuple):
    """The tokens of span `s` are `tokens[starts[s]:starts[s + 1]]`, in rising order."""

    starts: Array
    tokens: Array


class _Reach(NamedTuple):
    """Some of a scope's values. A cue that closes its item may stand `after_comma`, as in "gout, ruled out"."""

    ended_by: int
    needs: int
    words: int
    tokens: int
    commas: int
    colons: int
    after_comma: bool


@light_kernel
def fill_meanings(
    shape: Array, sentences: Sentences, sentence_of: Array, cues: Cues, spans: Spans, nearest: Array, found: Array
) -> None:
    """Write to `found` each span's set of meanings, and above those bits the section of its last word.

    `nearest` is left with the last span's nearest cue of each of its meanings.
    """
    for span in range(len(found)):
        held = spans.tokens[spans.starts[span] : spans.starts[span + 1]]
        sentence = sentence_of[held[-1]]
        found[span] = _meanings(shape, sentences, sentence, cues, held, nearest) | sentences.section[sentence] << BITS


@light_kernel
def _meanings(shape: Array, sentences: Sentences, sentence: int, cues: Cues, held: Array, nearest: Array) -> int:
    roles, ends, before, found = cues.roles, cues.ends, cues.before, 0
    body, stop = sentences.body[sentence], sentences.end[sentence]
    inside = held[_count_before(held, min(body, held[-1])) :]
    lead_first, lead_end = sentences.lead_first[sentence], sentences.lead_end[sentence]
    for cue in range(before[max(lead_first, lead_end - FURTHEST)], before[lead_end]):
        scope, first, end = cues.scopes[cues.scope[cue]], cues.first[cue], cues.end[cue]
        direction, meaning = scope["direction"], scope["meaning"]
        if direction in (FORWARD, BOTH) and not _has_word_in(held, first, end):
            reach = _reach(scope)
            if direction == BOTH or _leads(roles, ends, reach, end, lead_end, body, inside[0], stop):
                nearest[meaning], found = cue, found | 1 << meaning
    for cue in range(before[max(body, inside[0] - FURTHEST)], before[min(stop, inside[-1] + FURTHEST)]):
        scope, first, end = cues.scopes[cues.scope[cue]], cues.first[cue], cues.end[cue]
        direction, meaning = scope["direction"], scope["meaning"]
        if direction in (WITHIN, OPENING, CLOSING):
            reached = _encloses(direction, first, end, inside[0], inside[-1] + 1)
        elif _has_word_in(held, first, end):  # It is part of the name, as in "migraine without aura".
            reached = False
        else:
            reached = _reaches(roles, ends, _reach(scope), direction, first, end, inside, stop)
            if reached and direction in (PROPER, PROPER_BEFORE):
                reached = _is_proper(shape, min(end, inside[0]), max(first + 1, inside[-1] + 1))
                reached &= direction != PROPER or not shape[inside[0] - 1] & POSSESSIVE  # "Mr. Ames's COPD"
        if reached and (first <= inside[-1] or not found >> meaning & 1):
            nearest[meaning], found = cue, found | 1 << meaning
    return found


@light_kernel
def _reach(scope: np.void) -> _Reach:
    after_comma = scope["must"] >= AT_CLOSE or scope["commas"] == NEXT
    words, tokens, commas, colons = scope["words"], scope["tokens"], scope["commas"], scope["colons"]
    return _Reach(scope["ended_by"], scope["needs"], words, tokens, commas, colons, after_comma)


@light_kernel
def _count_before(words: Array, token: int) -> int:
    count = 0
    while count < len(words) and words[count] < token:
        count += 1
    return count


@light_kernel
def _has_word_in(words: Array, first: int, end: int) -> bool:
    return _count_before(words, first) < _count_before(words, end)


@light_kernel
def _encloses(direction: int, first: int, end: int, span_first: int, span_end: int) -> bool:
    if direction == WITHIN:
        return first <= span_first and span_end <= end and span_end - span_first < end - first
    return first == span_first if direction == OPENING else end == span_end


@light_kernel
def _is_proper(shape: Array, first: int, end: int) -> bool:
    """Whether the words are written as a name is. Its first is not in capitals, unless it is an initial."""
    for at in range(first, end):
        if shape[at] & LOWER or (shape[at] & CAPITALS and not shape[at] & INITIAL and at < end - 1):
            return False
    return shape[first] & UPPER > 0 and (shape[first] & INITIAL > 0 or not shape[first] & CAPITALS)


@light_kernel
def _reaches(
    roles: Array, ends: Array, reach: _Reach, direction: int, first: int, end: int, words: Array, stop: int
) -> bool:
    """A cue between a span's words reaches it: "the knee shows no effusion"."""
    if direction == BOTH:
        return True
    if direction in (BACKWARD, PROPER_BEFORE):
        if reach.needs and not ends[words[0]] & reach.needs:
            return False
        return words[-1] < first and _is_clear_backward(roles, ends, reach, words[-1] + 1, first)
    if words[-1] < end:
        return False
    return _forward(roles, ends, reach, end, words[_count_before(words, end)], stop, _CLEAR) != _BLOCKED


@light_kernel
def _leads(
    roles: Array, ends: Array, reach: _Reach, end: int, lead_end: int, body: int, target: int, stop: int
) -> bool:
    """Whether a cue runs to the end of a lead line, and on from a sentence's start to the target."""
    state = _forward(roles, ends, reach, end, lead_end, lead_end, _CLEAR)
    if state == _CLEAR and (reach.colons == PASS or not holds(roles, end, lead_end, WORD)):
        state = _OPENED
    if state != _OPENED or reach.tokens < FURTHEST or target - body > FURTHEST:
        return False
    return _forward(roles, ends, reach, body, target, stop, _OPENED) != _BLOCKED


@light_kernel
def _forward(roles: Array, ends: Array, reach: _Reach, first: int, target: int, stop: int, state: int) -> int:
    """Whether the tokens `first:target` block a cue. A colon that it passes opens a list, which has no limits."""
    if target - first > reach.tokens:
        return _BLOCKED
    words = depth = seen = 0
    comma, phrase_end, last_word = -1, -1, CUE_WORD
    for at in range(first, target):
        role = roles[at]
        if role == SEMICOLON and state == _OPENED and comma < 0 and reach.colons != PASS:
            continue  # It parts the items of a list that has no commas.
        seen |= ends[at]
        depth += int(role == OPEN) - int(role == CLOSE)
        if ends[at] & reach.ended_by & ~PHRASE_END or depth < 0:  # A cue in brackets stays in them.
            return _BLOCKED
        phrase_end = at if ends[at] & reach.ended_by else phrase_end
        comma = at if role == COMMA else comma
        words, last_word = words + (role == WORD), role if role in (WORD, CUE_WORD) else last_word
        if role in (COLON, DASH):
            leads = reach.colons == PASS or words == 0 or (role == COLON and last_word == CUE_WORD)
            if not leads or (state == _OPENED and words > 0):
                return _BLOCKED
            state, words = _OPENED, 0
    if reach.needs and not seen & reach.needs:
        return _BLOCKED
    limited = state == _CLEAR
    if phrase_end > comma or (limited and comma < 0 and words > reach.words):
        return _BLOCKED
    if phrase_end >= 0 or (limited and comma >= 0 and reach.commas != PASS):
        listed = (reach.commas in (PASS, OR) or not limited) and _has_or(roles, ends, reach, comma, target, stop)
        return state if listed else _BLOCKED
    return state


@light_kernel
def _has_or(roles: Array, ends: Array, reach: _Reach, comma: int, target: int, stop: int) -> bool:
    """Whether an "or" follows a comma before another clause or another denial starts."""
    for at in range(comma, min(stop, target + LIST_TOKENS)):
        if roles[at] == OR_WORD:
            return True
        if at > target and (ends[at] & (reach.ended_by | DENIAL) & ~PHRASE_END or roles[at] in (COLON, DASH)):
            return False
    return False


@light_kernel
def _is_clear_backward(roles: Array, ends: Array, reach: _Reach, first: int, cue: int) -> bool:
    """Whether nothing among the tokens `first:cue` stops a cue. Marks straight before it do not."""
    if cue - first > reach.tokens:
        return False
    words = depth = 0
    adjacent, joined, bare = True, False, True
    for at in range(cue - 1, first - 1, -1):
        role = roles[at]
        depth += int(role == CLOSE) - int(role == OPEN and not adjacent)
        if ends[at] & reach.ended_by or depth < 0 or (role in (COLON, DASH) and not adjacent):
            return False
        passes = reach.commas == PASS or (reach.commas == OR and joined) or (adjacent and bare and reach.after_comma)
        if role == COMMA and depth == 0 and not passes:
            return False
        words, joined = words + (role == WORD and depth == 0), joined or role in (AND_WORD, OR_WORD)
        adjacent, bare = adjacent and role not in (WORD, COMMA), bare and role != CUE_WORD
    return words <= reach.words
