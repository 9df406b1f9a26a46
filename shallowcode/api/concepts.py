"""Looking concepts up in a knowledge base."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shallowcode.errors import ShallowcodeError
from shallowcode.model.cache import cached_index
from shallowcode.model.store import DEFAULT_MODEL, load_model, locate
from shallowcode.records import ConceptInfo
from shallowcode.retrieval.catalogue import MAX_WORDS
from shallowcode.retrieval.index import Index
from shallowcode.retrieval.lucene import Searcher
from shallowcode.retrieval.recipe import recipe_for
from shallowcode.terminology.sources import read_sources
from shallowcode.text.tokens import content_words

Sources = str | Path | Sequence[str | Path]

_HITS_PER_CONCEPT = 20


def search_concepts(
    query: str, *, kb: Sources = (), model: str | Path | None = None, limit: int = 10
) -> list[ConceptInfo]:
    """The concepts with a name that holds every word of the query: whole, begun or misspelt. A code finds itself."""
    if limit < 1:
        raise ShallowcodeError(f"the limit is at least 1, not {limit}")
    if len(words := content_words(query)) > MAX_WORDS:
        raise ShallowcodeError(f"a query has at most {MAX_WORDS} words")
    index = _index(kb, model)
    found = list(index.terminology.matching(query))
    if words:
        searcher = Searcher(index.lucene_folder, index.recipe)
        hits = searcher.lookup(words, min(len(index.texts), _HITS_PER_CONCEPT * limit))
        found += [int(index.descriptions.concept[description]) for description, _ in hits]
        searcher.close()
    return [_info(index, at) for at in list(dict.fromkeys(found))[:limit]]


def show_concept(
    code: str, *, kb: Sources = (), model: str | Path | None = None, system: str | None = None
) -> ConceptInfo:
    """The concept with this code. Case, the ICD dot and `system` may be left out where only one code fits."""
    index = _index(kb, model)
    if (at := index.terminology.find(code, system)) is None:
        several = [index.terminology.concepts[at] for at in index.terminology.matching(code, system)]
        if several:
            raise ShallowcodeError(
                f"{code} may be {' or '.join(f'{c.system} {c.code}' for c in several)}; name its --system"
            )
        raise ShallowcodeError(f"{code} is not a code of {', '.join(index.terminology.releases)}")
    return _info(index, at)


def _index(kb: Sources, model: str | Path | None) -> Index:
    sources = [kb] if isinstance(kb, str | Path) else kb
    if sources and model:
        raise ShallowcodeError("give --kb or --model, not both")
    if not sources:
        return load_model(locate(model or DEFAULT_MODEL))[0].index
    recipe = recipe_for(sources)
    return cached_index(recipe, None, lambda: (read_sources(recipe.sources, lexicon=recipe.lexicon), []))


def _info(index: Index, at: int) -> ConceptInfo:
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
        descriptions=tuple(index.texts[row] for row in np.flatnonzero(index.descriptions.concept == at)),
        parents={concepts[other].code: concepts[other].name for other in parents},
        children={concepts[other].code: concepts[other].name for other in children},
        excludes=tuple(pattern for own in line for pattern in own.excludes),
        code_first=tuple(pattern for own in line for pattern in own.code_first),
    )
