"""The names that every peer is built from. A label is `system:code`, and a name's likeliest label comes first."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import shallowcode
from benchmarks.data import Data
from benchmarks.peers.lines import Record
from shallowcode.facts.retrieval.catalogue import LEXICON, TITLE
from shallowcode.store.models import load_model, locate
from shallowcode.terminology.concepts import Concept
from shallowcode.terminology.medic import read_medic


def icd10_names() -> Iterator[Record]:
    """Every description in the default model's index."""
    index = load_model(locate("icd10"))[0].index
    rows = zip(index.texts, index.descriptions.concept.tolist(), index.descriptions.source.tolist(), strict=True)
    for text, at, source in sorted(rows, key=lambda row: (row[2] != LEXICON, row[2])):
        yield _name(text, index.terminology.concepts[at], title=source == TITLE)


def medic_names(data: Data) -> Iterator[Record]:
    """MEDIC and NCBI's training mentions. A name that training mentions has only its commonest code there."""
    medic = read_medic(data.medic, data.medic.read_text(encoding="utf-8").splitlines())
    uses: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for note in shallowcode.read_corpus(data.ncbi_train):
        for fact in note.facts or ():
            if (at := medic.find(fact.code)) is not None:
                uses[_cased(" ".join(note.text[start:end] for start, end in fact.spans))][at] += 1
    for text, counts in uses.items():
        yield _name(text, medic.concepts[counts.most_common(1)[0][0]], title=True)
    for concept in medic.concepts:
        names = (text for text in concept.descriptions if _cased(text) not in uses)
        yield from (_name(text, concept, title=text == concept.name) for text in names)


def _cased(text: str) -> str:
    return text if text.isupper() else text.lower()


def _name(text: str, concept: Concept, *, title: bool) -> Record:
    return {"text": text, "label": f"{concept.system}:{concept.code}", "title": title}
