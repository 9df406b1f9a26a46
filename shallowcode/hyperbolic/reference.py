"""What a reference corpus says of a note's codes: how well each fits the others, and why."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from shallowcode.deep.codes import NO_SYSTEM
from shallowcode.hyperbolic import affinity
from shallowcode.learn.arrays import Array, offsets, ranges
from shallowcode.terminology.concepts import Key, Terminology
from shallowcode.terminology.icd10cm import SYSTEM

# Between the mean of a code's links (0) and its best one (infinity).
_SHARPNESS = 3.0
# A rarer code's reason speaks of its group.
_ENOUGH_NOTES = 5


def incidence(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    columns = np.fromiter((at for row in rows for at in row), np.int64)
    return csr_array((np.ones(len(columns)), columns, offsets(map(len, rows))), shape=(len(rows), width))


class Lines:
    """Codes by number, each with its `line`: itself, then its ancestors."""

    def __init__(self, codes: Iterable[Key], terminology: Terminology) -> None:
        self.number = {key: at for at, key in enumerate(sorted(set(codes)))}
        nodes, self.line = dict(self.number), []
        names: dict[Key, str] = {}
        for system, code in self.number:
            above = [(system, code[:size].rstrip(".")) for size in range(len(code), 0, -1)]
            exact = terminology.find(code, system)
            if (at := _known_start(above, terminology) if exact is None else exact) is not None:
                concepts = [terminology.concepts[up] for up in (at, *terminology.ancestors(at))]
                above = [(up.system, up.code) for up in concepts]
                names |= {(up.system, up.code): up.name for up in concepts}
                names[system, code] = "" if exact is None else concepts[0].name
            self.line.append([nodes.setdefault(key, len(nodes)) for key in dict.fromkeys([(system, code), *above])])
        self.keys, self.matrix = list(nodes), incidence(self.line, len(nodes))
        self.names = [names.get(key, "") for key in nodes]


def _known_start(prefixes: Sequence[Key], terminology: Terminology) -> int | None:
    """The longest prefix of an unknown code that is a code itself. Without a system, only ICD-10-CM's count."""
    for given, code in prefixes:
        system = SYSTEM if given == NO_SYSTEM else given
        at = terminology.find(code, system)
        if at is not None and terminology.concepts[at].system == system:
            return at
    return None


class Reference:
    """`notes` hold two or more codes each."""

    def __init__(self, notes: Sequence[Sequence[int]], lines: Lines, method: str, seed: int) -> None:
        self._lines, self._notes = lines, incidence(notes, len(lines.line))
        self._holding = ((self._notes @ lines.matrix) > 0).T.tocsr().astype(float)
        self._counts = np.diff(self._holding.indptr)
        self._shares = self._notes.sum(axis=0) / len(notes)
        self._affinity: affinity.Affinity = getattr(affinity, method)(self._notes, lines.matrix, seed)
        self._partners = cache(self._partners_of)

    def knows(self, code: int) -> bool:
        return bool(self._counts[self._lines.line[code]].any())

    def fits(self, codes: Sequence[int]) -> Array:
        """A soft maximum of each code's links to the others. A link is the mean affinity of two codes' lines."""
        matrix, rows = self._lines.matrix, np.array(codes)
        owner, at = ranges(matrix.indptr[rows], matrix.indptr[rows + 1])
        nodes, place = np.unique(matrix.indices[at].astype(np.int64), return_inverse=True)
        means = np.zeros((len(rows), len(nodes)))
        means[owner, place] = 1 / np.bincount(owner)[owner]
        links = np.exp(_SHARPNESS * means @ self._affinity(nodes) @ means.T)
        np.fill_diagonal(links, 0)
        return np.log(links.sum(axis=1) / (len(rows) - 1)) / _SHARPNESS

    def reason(self, code: int, codes: Sequence[int]) -> str:
        """Explain a code's fit by counts of reference notes, whichever method gave the fit."""
        line, keys = self._lines.line[code], self._lines.keys
        node = max(line, key=lambda ancestor: min(self._counts[ancestor], _ENOUGH_NOTES))
        (met, usual), count = self._partners(node), self._counts[node]
        group = f"“{name}”" if (name := self._lines.names[node]) else keys[node][1]
        subject = "In" if node == code else f"Rare in the reference. Its group {group} is in"
        best = max((other for other in codes if other != code), key=lambda other: met.get(other, 0))
        here = f"{met[best]} of them with {keys[best][1]}" if best in met else "none with this note's other codes"
        often = f" Typically with {', '.join(keys[partner][1] for partner in usual)}." if usual else ""
        return f"{subject} {count} reference note{'s' * int(count > 1)}, {here}.{often}"

    def _partners_of(self, node: int) -> tuple[dict[int, int], list[int]]:
        """How many of a node's notes hold each code, and the three outside its branch that most exceed chance."""
        row = self._holding[[node]] @ self._notes
        met = dict(zip(row.indices.tolist(), map(int, row.data), strict=True))
        excess = row.data - self._counts[node] * self._shares[row.indices]
        ranked = row.indices[np.lexsort((row.indices, -excess))[: (excess > 0).sum()]].tolist()
        return met, [partner for partner in ranked if met[partner] > 1 and node not in self._lines.line[partner]][:3]
