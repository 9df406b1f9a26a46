"""The labelled words of reports that may serve as names of their codes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from shallowcode.codesets.icd10cm.tabular import SEVENTH
from shallowcode.facts.retrieval.catalogue import Mention
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.terminology.icd_names import side
from shallowcode.terminology.sides import SIDES, UNSTATED
from shallowcode.terminology.stored import sides_of
from shallowcode.text.names import content_stems, tokenize
from shallowcode.text.words import CONTENT

# Longer evidence is a description of one patient, and no name that another note would use.
_MOST_WORDS = 7
_ABBREVIATION_LETTERS = 6
_SIDE_WORDS = ("left", "right", "bilateral", "bilaterally", "sided")


class Wording:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._names = [
            (content_stems(name), at)
            for at, concept in enumerate(terminology.concepts)
            for name in ((*concept.descriptions, *concept.lexicon) if concept.system == SYSTEM else ())
        ]
        self._with_stem: defaultdict[str, set[int]] = defaultdict(set)
        self._of_concept: defaultdict[int, list[frozenset[str]]] = defaultdict(list)
        for number, (stems, concept) in enumerate(self._names):
            self._of_concept[concept] += [stems] if stems else []
            for stem in stems:
                self._with_stem[stem].add(number)

    def of(self, row: Mapping[str, Any]) -> tuple[Mention, ...]:
        mentions = list(dict.fromkeys(self._mentions(row)))
        labelled = {mention.concept for mention in mentions}
        return tuple(m for m in mentions if self._is_new_name(m) and not self._holds_name(m, labelled - {m.concept}))

    def _holds_name(self, mention: Mention, others: set[int]) -> bool:
        """As a name of the dialysis code, "ESRD on HD" would take the words of the kidney disease."""
        stems = content_stems(mention.text)
        return any(name <= stems for concept in others for name in self._of_concept[concept])

    def _is_new_name(self, mention: Mention) -> bool:
        """Words that are only part of another code's shorter name say too little: "type 1" names no ketoacidosis."""
        stems = content_stems(mention.text)
        holding = [self._names[at] for at in set.intersection(*(self._with_stem[stem] for stem in stems))]
        shortest = min((len(name) for name, _ in holding), default=None)
        concepts = {self._general(concept) for name, concept in holding if len(name) == shortest}
        return shortest != len(stems) and concepts <= {mention.concept}

    def _mentions(self, row: Mapping[str, Any]) -> Iterator[Mention]:
        for label in row["codes"]:
            if (code := label.split("|")[0])[SEVENTH:] > "C":  # The words of a later encounter speak of healing.
                continue
            labelled = self._terminology.position[SYSTEM, code]
            has_sides = sides_of(self._terminology)[labelled, SIDES.index(UNSTATED)] >= 0
            is_bilateral = side(self._terminology.concepts[labelled].name) == "bilateral"
            for place in row["evidence"].get(label, ()):
                words = _content(" ".join(row["text"][start:end] for start, end in place["words"]))
                if is_bilateral and ("left" in words) != ("right" in words):  # Another place gives the other side.
                    continue
                words = [word for word in words if not has_sides or word not in _SIDE_WORDS]
                if 0 < len(words) <= _MOST_WORDS and content_stems(" ".join(words)):
                    yield Mention(self._general(labelled), " ".join(words))

    def _general(self, concept: int) -> int:
        """Without its side, which another stage adds."""
        sideless = int(sides_of(self._terminology)[concept, SIDES.index(UNSTATED)])
        return self._terminology.found_as(concept if sideless < 0 else sideless)


def _content(phrase: str) -> list[str]:
    """Its content words in lower case, but for abbreviations."""
    shouted = phrase.isupper() and len(phrase) > _ABBREVIATION_LETTERS
    tokens = (token for token in tokenize(phrase) if token.word.kind == CONTENT)
    return [
        phrase[start:end] if word.capitals and not shouted else phrase[start:end].lower() for start, end, word in tokens
    ]
