"""The third layer: a mention takes the code of the description that is most like it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from shallowcode.text.names import content_stems

_BLOCK = 100


def _terms(text: str) -> list[str]:
    """Stems, and their runs of four letters, which forgive a spelling."""
    stems = [f"<{stem}>" for stem in sorted(content_stems(text))]
    return stems + [stem[at : at + 4] for stem in stems for at in range(len(stem) - 3)]


class Lookup:
    """Among equally like descriptions, the training mention with the most uses wins, and then the first name."""

    def __init__(self, mentions: Sequence[tuple[int, str]], names: Sequence[tuple[int, str]]) -> None:
        uses = Counter((concept, content_stems(text)) for concept, text in mentions)
        self._entries = [
            *sorted(dict.fromkeys(mentions), key=lambda mention: -uses[mention[0], content_stems(mention[1])]),
            *names,
        ]
        self._vectoriser = TfidfVectorizer(analyzer=_terms, dtype=np.float32)
        self._matrix = self._vectoriser.fit_transform(text for _, text in self._entries).T.tocsr()

    def __call__(self, texts: Sequence[str]) -> list[tuple[int, float]]:
        """Each text's concept, and the cosine of TF-IDF vectors."""
        found = []
        for first in range(0, len(texts), _BLOCK):
            cosines = (self._vectoriser.transform(texts[first : first + _BLOCK]) @ self._matrix).toarray().round(4)
            found += [(self._entries[row.argmax()][0], float(row.max())) for row in cosines]
        return found
