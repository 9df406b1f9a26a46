"""Where sentences and the items of lists start. A parity test holds this to spaCy's sentencizer on prose."""

import numpy as np

from shallowcode.learn.arrays import Array, kernel
from shallowcode.text import gaps
from shallowcode.text.lines import BULLETS, ends_line, is_numbered
from shallowcode.text.tokens import DOTTED, INITIAL, LOWER, REPLY, SHOUTED, UPPER, Tokens

# The `item` of a sentence that starts with a bullet. A numbered one has its number, and any other 0.
BULLETED = -1

_STOP, _QUESTION, _COLON, _COMMA, _HASH, _STAR, _BRACKET = map(ord, ".?:,#*)")
_ENDS = tuple(map(ord, ".!?"))
_CLOSERS = tuple(map(ord, "\"'”’)]"))
_MOST_CLOSERS = 4
_BEFORE_DOUBT = tuple(map(ord, ",:;(-.•"))


@kernel
def sentence_starts(tokens: Tokens) -> tuple[Array, Array, Array]:
    """By sentence: its first token, its first after any number or bullet, and its `item`."""
    size = len(tokens.gap)
    first, body, item = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    count = at = numbered = 0
    while at < size:
        first[count] = at
        body[count], item[count] = _after_marker(tokens, at)
        numbered = item[count] if item[count] > 0 else numbered
        at = _sentence_end(tokens, body[count], numbered + 1)
        count += 1
    return first[:count].copy(), body[:count].copy(), item[:count].copy()


@kernel
def _after_marker(tokens: Tokens, first: int) -> tuple[int, int]:
    """The token after "1.", "#2", "a)" or a bullet, and the item's number."""
    mark, gap, size = tokens.mark, tokens.gap, len(tokens.gap)
    if is_numbered(tokens, first) and gap[first + 2] < gaps.LINE:
        return first + 2, max(1, tokens.number[first])
    if first + 2 < size and gap[first] >= gaps.LINE and gap[first + 1] == gaps.NONE and gap[first + 2] < gaps.LINE:
        if mark[first] == _HASH and 0 < tokens.number[first + 1] < 100:
            return min(first + 2 + (mark[first + 2] in (_STOP, _COLON)), size - 1), tokens.number[first + 1]
        if tokens.shape[first] & INITIAL and mark[first + 1] == _BRACKET:
            return first + 2, BULLETED
    bullet = gap[first] >= gaps.LINE and mark[first] in BULLETS and first + 1 < size and gap[first + 1] < gaps.LINE
    if bullet and mark[first + 1] not in (_HASH, _STAR) and not (mark[first] == _STAR and gap[first + 1] == gaps.NONE):
        return first + 1, BULLETED
    return first, 0


@kernel
def _sentence_end(tokens: Tokens, body: int, next_number: int) -> int:
    mark, gap, size = tokens.mark, tokens.gap, len(tokens.gap)
    for at in range(body + 1, size):
        if gap[at] >= gaps.LINE:
            if not _answers_label(tokens, at):
                return at
        elif gap[at] > gaps.NONE and is_numbered(tokens, at) and not tokens.shape[at + 2] & LOWER:
            if _goes_on_list(tokens, at, next_number) or _ends_sentence(tokens, body, at):
                return at
        elif (mark[at - 1] in _ENDS or mark[at - 1] in _CLOSERS) and _ends_sentence(tokens, body, at):
            return at
    return size


@kernel
def _goes_on_list(tokens: Tokens, at: int, next_number: int) -> bool:
    """Whether a number within a line is a list's: the 1 after a colon, or the next one after a wide gap or a comma."""
    if tokens.number[at] == 1:
        return tokens.mark[at - 1] == _COLON and tokens.number[max(0, at - 2)] < 0
    parted = tokens.gap[at] > gaps.SPACE or tokens.mark[at - 1] == _COMMA or tokens.mark[at + 1] == _BRACKET
    return tokens.number[at] == next_number and parted


@kernel
def _answers_label(tokens: Tokens, at: int) -> bool:
    """Whether a line is just the answer to the one before: "TRANSFUSIONS:", then "None"."""
    after = at + 1 + (at + 1 < len(tokens.gap) and tokens.mark[at + 1] == _STOP)
    return tokens.mark[at - 1] in (_COLON, _QUESTION) and tokens.shape[at] & REPLY > 0 and ends_line(tokens, after)


@kernel
def _ends_sentence(tokens: Tokens, body: int, at: int) -> bool:
    """Whether the marks before a token end a sentence.

    They do not in "Dr. Ames", "E. coli", "b.i.d. for", "Cough? No" and "anemia, ? bleed".
    """
    mark, gap, shape = tokens.mark, tokens.gap, tokens.shape
    last = at - 1
    while last > max(body, at - _MOST_CLOSERS) and mark[last] in _CLOSERS and gap[last] == gaps.NONE:
        last -= 1
    if mark[last] not in _ENDS or last == body:
        return False
    word = last - 1
    if mark[word] == mark[last] == _STOP and shape[at] & REPLY and ends_line(tokens, at + 1):  # "Gout .... no"
        return False
    if gap[at] == gaps.NONE:  # "No fever.Cough is better."
        glued = mark[at - 1] == _STOP and shape[word] & LOWER and shape[at] & UPPER
        return bool(glued and not (shape[word] | shape[at]) & (INITIAL | DOTTED))
    if mark[last] == _QUESTION:
        doubts = mark[word] in _BEFORE_DOUBT and (gap[last] > gaps.NONE or mark[word] == _BEFORE_DOUBT[3])
        answered = shape[at] & REPLY and (at + 1 == len(gap) or mark[at + 1] > 0 or gap[at + 1] > gaps.SPACE)
        return not (doubts or answered)
    if mark[last] != _STOP or last < at - 1 or gap[last] > gaps.NONE:
        return True
    if gap[at] > gaps.SPACE and not shape[at] & LOWER:
        return True
    return not (shape[word] & DOTTED or (shape[word] & INITIAL and shape[at] & (LOWER | SHOUTED)))
