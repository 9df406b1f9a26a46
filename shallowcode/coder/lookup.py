"""A concept of an index, as users see it."""

import numpy as np

from shallowcode.facts.retrieval.index import Index
from shallowcode.records import ConceptInfo


def concept_info(index: Index, at: int) -> ConceptInfo:
    concepts, tree = index.terminology.concepts, index.hierarchy
    concept = concepts[at]
    parents = tree.parents[tree.parent_starts[at] : tree.parent_starts[at + 1]]
    children = tree.children[tree.child_starts[at] : tree.child_starts[at + 1]]
    line = [concepts[other] for other in (at, *tree.ancestors[tree.ancestor_starts[at] : tree.ancestor_starts[at + 1]])]
    return ConceptInfo(
        code=concept.code,
        system=concept.system,
        name=concept.name,
        type=concept.type,
        billable=concept.billable,
        synonyms=concept.synonyms,
        descriptions=tuple(index.texts[row] for row in np.flatnonzero(index.descriptions.concept == at).tolist()),
        parents={concepts[other].code: concepts[other].name for other in parents},
        children={concepts[other].code: concepts[other].name for other in children},
        excludes=tuple(pattern for member in line for pattern in member.excludes),
        code_first=tuple(pattern for member in line for pattern in member.code_first),
    )
