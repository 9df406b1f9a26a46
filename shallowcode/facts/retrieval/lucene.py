"""The Lucene index of descriptions: writing it, exporting its postings, and querying it.

A document's number is its description's position. `id` holds its code, and `contents` its stems.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.java import class_loader
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.learn.arrays import Array, offsets
from shallowcode.text.words import Word

_NO_MORE_DOCUMENTS = 2**31 - 1


class Postings(NamedTuple):
    """The descriptions that hold term `t` are `descriptions[starts[t]:starts[t + 1]]`, in rising order."""

    starts: Array
    descriptions: Array


def _lucene(name: str) -> Any:
    return class_loader()(f"org.apache.lucene.{name}")


def _directory(folder: Path) -> Any:
    return _lucene("store.NIOFSDirectory")(class_loader()("java.io.File")(str(folder)).toPath())


def write(folder: Path, documents: Iterable[tuple[str, Sequence[Word]]]) -> None:
    """Index each (code, words), in order and as one segment."""
    text_field, store = _lucene("document.TextField"), _lucene("document.Field$Store")
    config = _lucene("index.IndexWriterConfig")(_lucene("analysis.core.WhitespaceAnalyzer")())
    config.setMergePolicy(_lucene("index.LogDocMergePolicy")())  # This policy keeps the documents' order.
    config.setRAMBufferSizeMB(256.0)
    config.setUseCompoundFile(False)  # The merge would else write even a lone segment again.
    identifier = _lucene("document.StringField")("id", "", store.YES)
    contents = text_field("contents", "", store.NO)
    document = _lucene("document.Document")()
    for field in (identifier, contents):
        document.add(field)
    import jnius

    try:
        writer = _lucene("index.IndexWriter")(_directory(folder), config)
        for code, words in documents:
            identifier.setStringValue(code)
            contents.setStringValue(" ".join([word.stem for word in words]))
            writer.addDocument(document)
        writer.forceMerge(1)
        writer.close()
    except jnius.JavaException as error:
        raise ShallowcodeError(f"{folder}: Lucene could not write the index: {error.innermessage}") from None
    (folder / "write.lock").unlink(missing_ok=True)


class Searcher:
    """An open index."""

    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self._reader = _lucene("index.DirectoryReader").open(_directory(folder))
        self._searcher = _lucene("search.IndexSearcher")(self._reader.getContext())
        self._searcher.setSimilarity(_lucene("search.similarities.BM25Similarity")(recipe.k1, recipe.b))

    def close(self) -> None:
        self._reader.close()

    def export(self) -> tuple[list[str], Postings]:
        """Every stem, and the descriptions that hold it."""
        terms = self._reader.leaves().get(0).reader().terms("contents").iterator()
        stems, lists = [], []
        postings = None
        while (term := terms.next()) is not None:
            stems.append(term.utf8ToString())
            postings = terms.postings(postings)
            lists.append(np.fromiter(iter(postings.nextDoc, _NO_MORE_DOCUMENTS), np.int32))
        return stems, Postings(offsets(map(len, lists)), np.concatenate(lists))

    def window(self, stems: Iterable[str], limit: int) -> list[tuple[int, float]]:
        """The best descriptions by BM25 for any of the stems."""
        builder = _lucene("search.BooleanQuery$Builder")()
        for query in [_lucene("search.TermQuery")(_lucene("index.Term")("contents", stem)) for stem in stems]:
            builder.add(query, _lucene("search.BooleanClause$Occur").SHOULD)
        return [(hit.doc, hit.score) for hit in self._searcher.search(builder.build(), limit).scoreDocs]
