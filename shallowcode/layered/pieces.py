"""The first layer: a CRF tags the contiguous pieces of mentions.

The paper's pieces are attributes such as a body site. No public corpus labels those, so here a piece is a stretch
of words that belong to the same mentions: "fracture", "dislocation" and "right ankle".
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pycrfsuite

from shallowcode.files.tables.writing import encodable
from shallowcode.records import Span
from shallowcode.text.abbreviations import definitions, written_out
from shallowcode.text.document import Document
from shallowcode.text.names import Token, content_stems, tokenize

_PARAMETERS = {"c1": 0.05, "c2": 0.3, "max_iterations": 120, "feature.possible_transitions": True}


class Sentence(NamedTuple):
    text: str
    span: Span
    tokens: list[Token]
    long_forms: Mapping[str, str]


class Piece(NamedTuple):
    """Tokens `first` to `last`. `owners` are its mentions in training, and `score` its least sure token's chance."""

    first: int
    last: int
    owners: frozenset[int] = frozenset()
    score: float = 1.0


def sentences_of(text: str) -> Iterator[Sentence]:
    text = encodable(text).replace("\0", " ")  # CRFsuite takes C strings in UTF-8.
    long_forms = definitions(text)
    return (Sentence(text, span, tokenize(text, *span), long_forms) for span in Document(text).sentence_spans)


def labelled_pieces(sentence: Sentence, mentions: Sequence[Sequence[Span]]) -> list[Piece]:
    near = [
        (at, spans)
        for at, spans in enumerate(mentions)
        if sentence.span[0] < spans[-1][1] and spans[0][0] < sentence.span[1]
    ]
    owners = [
        frozenset(at for at, spans in near if any(a < token.end and token.start < b for a, b in spans))
        for token in sentence.tokens
    ]
    runs = ((key, list(group)) for key, group in groupby(range(len(owners)), owners.__getitem__))
    return [Piece(run[0], run[-1], key) for key, run in runs if key]


def _features(sentence: Sentence, known: Mapping[str, int]) -> list[list[str]]:
    """`known` says how many names of the terminology hold a stem. A short form also has its long form's words."""
    by_token = []
    for token in sentence.tokens:
        word, written = token.word, sentence.text[token.start : token.end]
        shape = "".join(
            key
            for key, _ in groupby(
                "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in written
            )
        )
        names = [
            f"stem={word.stem}",
            f"shape={shape}",
            f"end={word.form[-3:]}",
            f"names={known.get(word.stem, 0).bit_length()}",
        ]
        if (long := written_out(written, sentence.long_forms)) != written:
            names += [f"long={stem}" for stem in sorted(content_stems(long))] + [f"long_end={long[-3:]}"]
        by_token.append(
            [*names, f"form={word.form}", f"start={word.form[:4]}", f"end4={word.form[-4:]}", f"end2={word.form[-2:]}"]
        )
    return [
        [
            *by_token[at],
            *(
                f"{step}:{name}"
                for step in (-2, -1, 1, 2)
                if 0 <= at + step < len(by_token)
                for name in by_token[at + step][: 4 if abs(step) == 1 else 1]
            ),
            f"pair={by_token[at - 1][0] if at else ''}{by_token[at][0]}",
        ]
        for at in range(len(by_token))
    ]


def train_tagger(examples: Iterable[tuple[Sentence, list[Piece]]], known: Mapping[str, int], path: Path) -> None:
    trainer = pycrfsuite.Trainer(params=_PARAMETERS, verbose=False)
    for sentence, pieces in examples:
        tags = ["O"] * len(sentence.tokens)
        for first, last, *_ in pieces:
            tags[first : last + 1] = "B" + "I" * (last - first)
        trainer.append(_features(sentence, known), tags)
    trainer.train(str(path))


def open_tagger(path: Path) -> Any:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return tagger


def tagged_pieces(sentence: Sentence, known: Mapping[str, int], tagger: Any) -> list[Piece]:
    pieces: list[Piece] = []
    has_outside = "O" in tagger.labels()
    for at, tag in enumerate(tagger.tag(_features(sentence, known))):
        if tag != "O":
            score = 1 - tagger.marginal("O", at) if has_outside else 1.0
            former = pieces.pop() if tag == "I" and pieces and pieces[-1].last == at - 1 else Piece(at, at)
            pieces.append(Piece(former.first, at, score=min(score, former.score)))
    return pieces
