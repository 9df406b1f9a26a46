"""The words that open a sentence as a heading or a label would, and headings that stand within one."""

from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import kernel, light_kernel
from shallowcode.text import gaps
from shallowcode.text.headings import PARTS, Headings, heading_name
from shallowcode.text.lines import ends_line, holds
from shallowcode.text.tokens import CAPITALS, LINK, LOWER, PROSE, REPLY, UPPER, Tokens, form_hash
from shallowcode.text.words import CONTENT, analyse

# The bits of a sentence's `style`. The first seven are of its opening words.
COLON = 1  # A colon follows them.
ALONE = 2  # They fill their line.
IN_CAPITALS = 4
MARKED = 8  # They have the marks of a heading, as in "## Plan" or "**Plan**".
LABEL = 16  # They are few, hold no number, and a colon follows them.
ANSWERED = 32  # "Yes", "no" or the like follows them.
MEASURED = 64  # A number follows them.
NEW_LINE = 128
APART = 256  # A blank line comes before it, in a note that has none between its other lines.
NARRATIVE = 512  # It has a word such as "she" or "was", which no list of diagnoses has.
LEADS = 1024  # It ends as the lead line of a list does.

_HEADING_TOKENS = 14
_INNER_HEADING_TOKENS = 7
_LABEL_WORDS = 4
_COLON, _STOP, _COMMA = map(ord, ":.,")
_DENIES, _FOLLOWING = (form_hash(analyse(word)) for word in ("denies", "following"))
_DASHES = tuple(map(ord, "-–—"))
_DECORATIONS = tuple(map(ord, "*_#]|="))


class Openings(NamedTuple):
    """By sentence. Its opening words are the tokens `body:end`, if any, and what they lead starts at `after`."""

    end: Array
    after: Array
    style: Array


def name_of(text: str, tokens: Tokens, first: int, end: int) -> str:
    return heading_name(text[tokens.start[first] : tokens.end[end - 1]])


def openings_of(tokens: Tokens, first: Array, body: Array, end: Array) -> Openings:
    return Openings(*_openings(tokens, first, body, end))


@kernel
def _openings(tokens: Tokens, firsts: Array, bodies: Array, ends: Array) -> tuple[Array, Array, Array]:
    end, after, style = bodies.copy(), bodies.copy(), np.zeros(len(firsts), np.int64)
    single_spaced = holds(tokens.gap, 0, len(tokens.gap), gaps.LINE)
    for at in range(len(firsts)):
        first, body, stop = firsts[at], bodies[at], ends[at]
        end[at], after[at] = _opening(tokens, first, body, stop)
        if end[at] > body:
            style[at] = _style(tokens, body, end[at], after[at], stop)
        style[at] |= NEW_LINE * (tokens.gap[first] >= gaps.LINE)
        style[at] |= APART * (single_spaced and tokens.gap[first] == gaps.BLANK_LINE)
        style[at] |= LEADS * _may_lead(tokens, body, stop)
        for token in range(after[at] if after[at] < stop else body, stop):
            style[at] |= NARRATIVE * (tokens.shape[token] & PROSE > 0)
    return end, after, style


@light_kernel
def _may_lead(tokens: Tokens, body: int, stop: int) -> bool:
    """It ends in a colon, in a word such as "for", in "the following.", or is just "Denies"."""
    if tokens.mark[stop - 1] == _COLON or tokens.shape[stop - 1] & LINK:
        return True
    return tokens.form[stop - 1] == _DENIES if stop - body == 1 else tokens.form[max(body, stop - 2)] == _FOLLOWING


@light_kernel
def _opening(tokens: Tokens, first: int, body: int, stop: int) -> tuple[int, int]:
    """The words before a colon, a dash or a tab, or else a short line without a full stop."""
    mark, gap = tokens.mark, tokens.gap
    words = body
    while words < stop - 1 and mark[words] == _DASHES[0]:  # "--- Plan ---"
        words += 1
    for at in range(words + 1, min(stop, words + _HEADING_TOKENS + 1)):
        in_time = tokens.number[at - 1] >= 0 and at + 1 < stop and tokens.number[at + 1] >= 0
        colon = mark[at] == _COLON and not (in_time and gap[at + 1] == gaps.NONE)
        dash = mark[at] in _DASHES and (at + 1 == stop or gap[at + 1] > gaps.NONE or mark[at + 1] == _COMMA)
        if colon or dash or gaps.CELL <= gap[at] <= gaps.LINE:
            after = at + (colon or dash)
            while after < stop and (mark[after] in _DECORATIONS or mark[after] == _COMMA):
                after += 1
            return at, after
    fills_line = gap[first] >= gaps.LINE or (gap[first] >= gaps.WIDE and tokens.shape[body] & CAPITALS > 0)
    if fills_line and ends_line(tokens, stop) and stop - body <= _HEADING_TOKENS and mark[stop - 1] != _STOP:
        return stop, stop
    return body, body


@light_kernel
def _style(tokens: Tokens, body: int, end: int, after: int, stop: int) -> int:
    colon = end < stop and tokens.mark[end] == _COLON
    capitals, words, numbers = True, 0, 0
    for at in range(body, end):
        capitals &= tokens.shape[at] & CAPITALS > 0 or tokens.shape[at] & (LOWER | UPPER) == 0
        words, numbers = words + (tokens.kind[at] == CONTENT), numbers + (tokens.number[at] >= 0)
    doubled = body + 1 < stop and tokens.mark[body] in _DECORATIONS and tokens.mark[body + 1] == tokens.mark[body]
    style = COLON * colon | IN_CAPITALS * capitals | ALONE * (after == stop and ends_line(tokens, stop))
    style |= MARKED * doubled | LABEL * (colon and 0 < words <= _LABEL_WORDS and numbers == 0)
    if after < stop:
        style |= ANSWERED * (tokens.shape[after] & REPLY > 0 and stop - after <= 2)
        style |= MEASURED * (tokens.number[after] >= 0)
    return style


def headings_within(text: str, tokens: Tokens, bodies: Array, headings: Headings) -> list[int]:
    """Where known headings start in the middle of a sentence, in a note that lost its line breaks."""
    found: list[tuple[int, int]] = []
    for first, colon, opens in _places_within(tokens, bodies).tolist():
        if found and found[-1][1] == colon:
            continue
        name = name_of(text, tokens, first, colon)
        if opens:  # A known heading holds no shorter one.
            found += [(-1, colon)] if headings.kind(name) else []
            continue
        stands_out = tokens.gap[first] > gaps.SPACE or tokens.shape[first] & ~tokens.shape[first - 1] & CAPITALS
        kind = headings.kind(name) if stands_out else headings.listed_kind(name)
        if kind and kind not in PARTS and (len(name) > 2 or name in ("fh", "sh", "cc", "dh", "dx")):
            found.append((first, colon))
    return [first for first, _ in found if first >= 0]


@kernel
def _places_within(tokens: Tokens, bodies: Array) -> Array:
    """Rows of a first token, a colon, and whether that token opens its sentence, from the longest run."""
    rows = np.empty((len(tokens.mark), 3), np.int64)  # A colon has no more rows than tokens since the last.
    since = sentence = count = 0
    for colon in range(len(tokens.mark)):
        if tokens.mark[colon] != _COLON:
            continue
        while sentence + 1 < len(bodies) and bodies[sentence + 1] <= colon:
            sentence += 1
        body, before = bodies[sentence], count
        for first in range(max(body, since + 1, colon - _INNER_HEADING_TOKENS), colon):
            if first > body and _may_start_heading(tokens, first, since >= body and since > 0):
                if count == before and since <= body and colon - body <= _HEADING_TOKENS:
                    rows[count, 0], rows[count, 1], rows[count, 2] = body, colon, 1
                    count += 1
                rows[count, 0], rows[count, 1], rows[count, 2] = first, colon, 0
                count += 1
        since = colon
    return rows[:count]


@light_kernel
def _may_start_heading(tokens: Tokens, first: int, after_label: bool) -> bool:
    """An earlier label in its sentence sets it off, or it has a capital and follows a wide gap or a change of case."""
    shape, before = tokens.shape[first], tokens.shape[first - 1]
    worded = shape & (UPPER | CAPITALS) or (after_label and shape & LOWER)
    if tokens.gap[first] == gaps.NONE or not worded or before & LINK:
        return False
    changes = before & LOWER or shape & ~before & CAPITALS or tokens.mark[first - 1] == _COMMA
    return tokens.gap[first] > gaps.SPACE or after_label or changes > 0
