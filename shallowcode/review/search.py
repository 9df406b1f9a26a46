"""Search as you type, over every name and code of a terminology.

It uses SQLite's full-text index and not Lucene's, which would need Java, and lacks the codes that no mention
is matched to, such as categories and later encounters.
"""

import re
import sqlite3
import threading
from bisect import bisect_left
from itertools import islice, takewhile

from rapidfuzz import process
from rapidfuzz.distance import OSA

from shallowcode.coder.model import Model
from shallowcode.terminology.concepts import bare

_WORD = re.compile(r"[^\W_]+")
# Some letters are marks to SQLite. Were it to split a word at one, the query would be an error.
_OPTIONS = """prefix='1 2', tokenize="unicode61 categories 'L* N* M*'" """
_MOST_WORDS = 12
_CANDIDATES = 400
_LEAST_TO_CORRECT = 4


class Search:
    def __init__(self, model: Model) -> None:
        index, self._seen = model.index, model.seen
        self._terminology, concepts = index.terminology, index.terminology.concepts
        names = {(text.lower(), at) for text, at in zip(index.texts, index.descriptions.concept.tolist(), strict=True)}
        names.update(
            (name.lower(), at) for at, concept in enumerate(concepts) for name in (concept.name, *concept.synonyms)
        )
        # Hits come in this order, so the best ones are among the first and the rest need not be ranked.
        self._names = sorted(
            names, key=lambda entry: (len(entry[0].split()) - 3 * (entry[1] in self._seen), len(entry[0]), entry)
        )
        self._codes = sorted((bare(concept.code), at) for at, concept in enumerate(concepts))
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(f"CREATE VIRTUAL TABLE names USING fts5(name, content='', detail=none, {_OPTIONS})")
        rows = ((number, name) for number, (name, _) in enumerate(self._names))
        self._db.executemany("INSERT INTO names (rowid, name) VALUES (?, ?)", rows)
        self._db.execute("CREATE VIRTUAL TABLE words USING fts5vocab(names, row)")
        self._words = [row[0] for row in self._db.execute("SELECT term FROM words ORDER BY doc DESC")]
        self._terminology.matching("")  # Builds its table of spellings now, and not at the first key.

    def find(self, query: str, limit: int) -> list[int]:
        """Concepts by code, by the beginning of a code, and by words that are begun or misspelt."""
        found = list(self._terminology.matching(query))
        if (code := bare(query)) and any(map(str.isdigit, code)):
            onwards = (self._codes[at] for at in range(bisect_left(self._codes, (code,)), len(self._codes)))
            found += [at for _, at in islice(takewhile(lambda entry: entry[0].startswith(code), onwards), limit)]
        if words := _WORD.findall(query.lower())[:_MOST_WORDS]:
            hits = self._hits(words)
            if not (hits or found):
                words = [word if self._hits([word], 1) else self._corrected(word) for word in words]
                hits = self._hits(words)
            found += [at for _, at in sorted(hits, key=lambda hit: self._cost(words, *hit))]
        return list(dict.fromkeys(found))[:limit]

    def _hits(self, words: list[str], limit: int = _CANDIDATES) -> list[tuple[str, int]]:
        """Words hold letters and digits alone, so none can act as query syntax."""
        expression = " ".join(f'"{word}"*' for word in words)
        with self._lock:
            rows = self._db.execute(
                "SELECT rowid FROM names WHERE names MATCH ? LIMIT ?", (expression, limit)
            ).fetchall()
        return [self._names[row[0]] for row in rows]

    def _corrected(self, word: str) -> str:
        edits = 0 if len(word) < _LEAST_TO_CORRECT else 1 if len(word) < 2 * _LEAST_TO_CORRECT else 2
        best = process.extractOne(word, self._words, scorer=OSA.distance, score_cutoff=edits)
        return best[0] if best else word

    def _cost(self, words: list[str], name: str, at: int) -> tuple[float, int]:
        """Few other words, whole words, a code that training has met, and a billable one come first."""
        name_words, concept = _WORD.findall(name), self._terminology.concepts[at]
        begun = sum(word not in name_words for word in words)
        return len(name_words) + 1.5 * begun - 2 * (at in self._seen) + 2 * (concept.billable is False), len(name)
