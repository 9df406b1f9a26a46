"""The process that chooses a visit's codes from a peer's mentions: `billing NOTES CODED OUT`.

It keeps those in the assessment and plan that medspaCy's ConText leaves affirmed and the patient's own.
"""

import re
import sys
from pathlib import Path

import medspacy
from spacy.language import Language
from spacy.util import filter_spans

from benchmarks.peers.lines import Record, read_lines, write_lines

# medspaCy's own section rules want a colon, which ACI's headings lack.
_ASSESSMENT = re.compile(r"^(?:ASSESSMENT|IMPRESSION|PLAN)\b", re.MULTILINE)


def billed(nlp: Language, text: str, facts: list[Record]) -> list[Record]:
    start = heading.start() if (heading := _ASSESSMENT.search(text)) else 0
    doc = nlp.make_doc(text[start:])
    doc.ents = filter_spans(
        doc.char_span(left - start, right - start, str(at), alignment_mode="expand")
        for at, fact in enumerate(facts)
        for left, right in fact["spans"]
        if left >= start
    )
    return [
        facts[int(entity.label_)]
        for entity in nlp(doc).ents
        if not (entity._.is_negated or entity._.is_uncertain or entity._.is_hypothetical or entity._.is_family)
    ]


if __name__ == "__main__":
    notes, coded, out = map(Path, sys.argv[1:])
    nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush", "medspacy_context"])
    pairs = zip(read_lines(notes), read_lines(coded), strict=True)
    write_lines(out, (result | {"codes": billed(nlp, note["text"], result["facts"])} for note, result in pairs))
