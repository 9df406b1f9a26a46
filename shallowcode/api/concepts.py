"""Looking concepts up in a knowledge base."""

from collections.abc import Sequence
from pathlib import Path

from shallowcode.coder.lookup import concept_info
from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.catalogue import MAX_WORDS
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.lucene import Searcher
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.records import ConceptInfo
from shallowcode.store.cache import cached_index
from shallowcode.store.models import DEFAULT_MODEL, load_model, locate
from shallowcode.terminology.retirement import why_unknown
from shallowcode.terminology.sources import read_sources
from shallowcode.text.names import content_words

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
    return [concept_info(index, at) for at in list(dict.fromkeys(found))[:limit]]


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
        raise ShallowcodeError(why_unknown(index.terminology, code, system))
    return concept_info(index, at)


def _index(kb: Sources, model: str | Path | None) -> Index:
    sources = [kb] if isinstance(kb, str | Path) else kb
    if sources and model:
        raise ShallowcodeError("give --kb or --model, not both")
    if not sources:
        return load_model(locate(model or DEFAULT_MODEL))[0].index
    recipe = recipe_for(sources)
    return cached_index(recipe, None, lambda: (read_sources(recipe.sources, lexicon=recipe.lexicon), []))
