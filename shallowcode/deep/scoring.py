"""Coding with a deep model: each note's scores, and the words that a code attends to most."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from shallowcode.coder.coder import Found, Options
from shallowcode.deep.head import attention
from shallowcode.deep.network import within_memory
from shallowcode.deep.store import DeepModel
from shallowcode.deep.tokens import Tokens
from shallowcode.learn.arrays import Array
from shallowcode.records import Code, Evidence, Note, Span

log = logging.getLogger(__name__)

MOST_CODES = 200

_MOST_TOKENS, _MOST_PHRASES = 6, 3
# A token is evidence from this share of the highest weight.
_LEAST_SHARE = 0.25
_LONGEST_WORD = 40
_NO_WORD = re.compile(r"[^\w\u0300-\u036f]")  # An accent may be a character of its own.


class Scored(NamedTuple):
    """One note's probabilities, by code. `evidence` gives that of the codes at some positions."""

    scores: Array
    evidence: Callable[[Sequence[int]], list[tuple[Evidence, ...]]]


def scored(model: DeepModel, notes: Sequence[Note]) -> list[Scored]:
    tokens, network = [model.tokens(note.text) for note in notes], model.network
    for note, note_tokens in zip(notes, tokens, strict=True):
        if note_tokens.truncated:
            log.warning("note %s: truncated; the deep model reads its first %d tokens", note.id, len(note_tokens.ids))
    found = {}
    with torch.no_grad(), within_memory():
        queries = network.head.queries()
        for chosen in network.passes([encoded.ids for encoded in tokens]):
            with network.precision(training=False):
                hidden, mask = network.encode([tokens[at].ids for at in chosen])
                scores, keys = network.head(hidden, mask).float().sigmoid().cpu().numpy(), network.head.keys(hidden)
            for row, at in enumerate(chosen):
                note_keys = keys[row, : len(tokens[at].ids)].float()
                found[at] = Scored(scores[row], partial(_evidence, notes[at].text, tokens[at], note_keys, queries))
    return [found[at] for at in range(len(notes))]


def _evidence(
    text: str, tokens: Tokens, keys: torch.Tensor, queries: torch.Tensor, codes: Sequence[int]
) -> list[tuple[Evidence, ...]]:
    """For each code, the phrases that it attends to most. Special tokens and punctuation are left out."""
    words = torch.tensor(
        [any(map(str.isalnum, text[start:end])) for start, end in tokens.spans.tolist()], device=keys.device
    )
    if not words.any():
        return [() for _ in codes]
    best = attention(queries[list(codes)], keys[None], words[None])[0].topk(min(_MOST_TOKENS, len(words)))
    return [
        tuple(_phrases(text, tokens.spans[places[weights >= _LEAST_SHARE * weights[0]]].tolist()))
        for weights, places in zip(best.values.cpu().numpy(), best.indices.cpu().numpy(), strict=True)
    ]


def _phrases(text: str, spans: Sequence[Span]) -> Iterator[Evidence]:
    """Whole words, joined where they are neighbours. `spans` and the result have the most attended first."""
    joined: list[tuple[int, int, int]] = []
    for start, end, rank in sorted((*_word(text, *span), rank) for rank, span in enumerate(spans)):
        if joined and not text[joined[-1][2] : start].strip(" -"):
            earlier, start, former = joined.pop()
            rank, end = min(rank, earlier), max(end, former)
        joined.append((rank, start, end))
    return (Evidence(fact=None, spans=((a, b),), text=text[a:b]) for _, a, b in sorted(joined)[:_MOST_PHRASES])


def _word(text: str, start: int, end: int) -> Span:
    start = end - len(text[start:end].lstrip())
    before, after = text[max(0, start - _LONGEST_WORD) : start][::-1], text[end : end + _LONGEST_WORD]
    return start - len(_NO_WORD.split(before)[0]), end + len(_NO_WORD.split(after)[0])


class DeepEngine:
    """It gives codes, and no facts. A blank note has none."""

    def __init__(self, model: DeepModel, options: Options) -> None:
        self._model = model
        self._least = model.manifest.threshold if options.threshold is None else options.threshold
        self._most = min(options.top or MOST_CODES, MOST_CODES)

    def __call__(self, notes: Sequence[Note]) -> Iterator[Found]:
        for note, (scores, evidence) in zip(notes, scored(self._model, notes), strict=True):
            best = np.argsort(-scores, kind="stable")[: self._most if note.text.strip() else 0]
            chosen = best[scores[best] >= self._least].tolist()
            yield Found((), tuple(map(self._code, chosen, scores[chosen].tolist(), evidence(chosen))))

    def _code(self, at: int, score: float, evidence: tuple[Evidence, ...]) -> Code:
        target = self._model.targets[at]
        return Code(
            code=target.code,
            system=target.system,
            name=target.name or target.code,
            score=round(score, 4),
            evidence=evidence,
        )
