"""Which cues reach a span, after ConText (Harkema et al., 2009). `tests/text` holds the kernel to a plain twin."""

import numpy as np

from shallowcode.learn.arrays import Array, kernel, stable_hash
from shallowcode.text import gaps
from shallowcode.text.cues import BACKWARD, BOTH, CLOSING, FORWARD, MEANINGS, OPENING, OR, STOP, WITHIN, Cues, Scopes
from shallowcode.text.sections import Sentences
from shallowcode.text.tokens import Tokens
from shallowcode.text.words import CONTENT

# No cue reaches further than this many tokens, so that an endless sentence costs no more than short ones.
FURTHEST = 120
# A list's "or" may stand this many tokens after the span.
_OR_TOKENS = 8
_OR, _NOR = map(stable_hash, ("or", "nor"))
_COMMA, _COLON, _OPEN, _CLOSE, _BAR = map(ord, ",:()|")
_DASHES = tuple(map(ord, "-–—"))
_MEANINGS = len(MEANINGS)


@kernel
def reaching(tokens: Tokens, sentences: Sentences, cues: Cues, scopes: Scopes, starts: Array, words: Array) -> Array:
    """A (spans, meanings) array: the nearest cue of each meaning that reaches each span, or -1.

    The tokens of span `s` are `words[starts[s]:starts[s + 1]]`, in rising order.
    """
    found = np.full((len(starts) - 1, _MEANINGS), -1)
    for span in range(len(found)):
        held = words[starts[span] : starts[span + 1]]
        sentence = np.searchsorted(sentences.first, held[-1], side="right") - 1
        body, end = sentences.body[sentence], sentences.end[sentence]
        inside = held[np.searchsorted(held, min(body, held[-1])) :]
        lead_first, lead_end = sentences.lead_first[sentence], sentences.lead_end[sentence]
        for cue in _between(cues, max(lead_first, lead_end - FURTHEST), lead_end):
            if _may_reach(cues, scopes, cue, held) and _leads(tokens, cues, scopes, cue, lead_end, body, inside[0]):
                found[span, scopes.meaning[cues.rule[cue]]] = cue
        for cue in _between(cues, max(body, inside[0] - FURTHEST), min(end, inside[-1] + FURTHEST)):
            if _may_reach(cues, scopes, cue, held) and _reaches(tokens, cues, scopes, cue, inside, end):
                meaning = scopes.meaning[cues.rule[cue]]
                if cues.first[cue] <= inside[-1] or found[span, meaning] < 0:
                    found[span, meaning] = cue
    return found


@kernel
def _between(cues: Cues, first: int, end: int) -> range:
    return range(np.searchsorted(cues.first, first), np.searchsorted(cues.first, end))


@kernel
def _may_reach(cues: Cues, scopes: Scopes, cue: int, words: Array) -> bool:
    """A cue among a span's own words is part of its name, as in "migraine without aura"."""
    rule = cues.rule[cue]
    if scopes.meaning[rule] < 0 or scopes.direction[rule] in (WITHIN, OPENING, CLOSING):
        return scopes.meaning[rule] >= 0
    return np.searchsorted(words, cues.first[cue]) == np.searchsorted(words, cues.end[cue])


@kernel
def _reaches(tokens: Tokens, cues: Cues, scopes: Scopes, cue: int, words: Array, sentence_end: int) -> bool:
    """A cue between a span's words reaches it: "the knee shows no effusion"."""
    first, end, direction = cues.first[cue], cues.end[cue], scopes.direction[cues.rule[cue]]
    if direction == BOTH:
        return True
    if direction == WITHIN:
        return first <= words[0] and words[-1] < end and words[-1] + 1 - words[0] < end - first
    if direction in (OPENING, CLOSING):
        return first == words[0] if direction == OPENING else end == words[-1] + 1
    if direction == BACKWARD:
        return words[-1] < first and _is_clear(tokens, cues, scopes, cue, words[-1] + 1, first, first)
    if words[-1] < end:
        return False
    target = words[np.searchsorted(words, end)]
    return _is_clear(tokens, cues, scopes, cue, end, target, min(sentence_end, target + _OR_TOKENS))


@kernel
def _leads(tokens: Tokens, cues: Cues, scopes: Scopes, cue: int, lead_end: int, body: int, target: int) -> bool:
    """Whether a cue runs to the end of a lead line, and on from a sentence's start to the target."""
    direction = scopes.direction[cues.rule[cue]]
    if direction != FORWARD:
        return direction == BOTH
    to_the_end = _is_clear(tokens, cues, scopes, cue, cues.end[cue], lead_end, lead_end)
    return to_the_end and target - body <= FURTHEST and _is_clear(tokens, cues, scopes, cue, body, target, target)


@kernel
def _is_clear(tokens: Tokens, cues: Cues, scopes: Scopes, cue: int, first: int, end: int, list_end: int) -> bool:
    """Whether nothing among the tokens `first:end` stops a cue. An "or" before `list_end` makes commas a list's."""
    rule = cues.rule[cue]
    if end - first > scopes.tokens[rule]:
        return False
    for other in _between(cues, first, end):
        if cues.end[other] <= end and scopes.ends[cues.rule[other]] & scopes.ended_by[rule]:
            return False
    words = commas = colons = depth = 0
    for at in range(first, end):
        mark = tokens.mark[at]
        words += tokens.kind[at] == CONTENT and not tokens.expanded[at]
        commas, colons = commas + (mark == _COMMA), colons + (mark == _COLON)
        depth += (mark == _OPEN) - (mark == _CLOSE)
        if mark == _BAR or (mark in _DASHES and at > first and tokens.gap[at : at + 2].min() > gaps.NONE):
            return False
    # A cue in brackets stays in them.
    if colons > scopes.colons[rule] or (depth < 0 and scopes.direction[rule] == FORWARD):
        return False
    if commas and scopes.commas[rule] == OR:
        return bool(((tokens.form[first:list_end] == _OR) | (tokens.form[first:list_end] == _NOR)).any())
    return words <= scopes.words[rule] and not (commas and scopes.commas[rule] == STOP)
