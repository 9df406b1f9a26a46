"""Indexes that are built on first use, in the user's cache."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from shallowcode.coder.coder import without_collection
from shallowcode.facts.retrieval.catalogue import Mention, build_catalogue
from shallowcode.facts.retrieval.index import LUCENE_FOLDER, Index
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.files.cache import cache_folder
from shallowcode.files.faults import naming
from shallowcode.files.output import replacing
from shallowcode.resources import DATA, PACKAGE
from shallowcode.store.manifest import damage, digests
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.sources import fingerprints

log = logging.getLogger(__name__)

_RECORD = "files.json"
# The code and the tables that an index depends on.
_BUILT_BY = (
    *("store/cache.py", "terminology/**/*.py", "learn/packed.py", "text/words.py", "text/names.py", "text/scanner.py"),
    *(f"facts/retrieval/{name}.py" for name in ("catalogue", "index", "lucene", "statistics")),
)
_BUILT_FROM = (
    *("lexicon/*.tsv", "procedures/lexicon.tsv", "procedures/operations.tsv", "procedures/icd9.tsv", "icd9_usual.tsv"),
    *("stop_words.tsv", "word_forms.tsv", "unstemmed.tsv", "prefixes.tsv", "numbered_nouns.tsv"),
)

_Parts = Callable[[], tuple[Terminology, Sequence[Mention]]]


def cached_index(recipe: Recipe, identity: object, parts: _Parts, *, private: bool = False) -> Index:
    """The index of what `parts` gives, which the recipe and the JSON of `identity` must fix.

    One process builds it under a lock and a temporary name; the others wait. A damaged one is built again.
    An index that may hold words of notes is `private`. Others can be shared, as in a container's image.
    """
    folder = cache_folder() / f"index-{_key(recipe, identity)}"
    if not _is_whole(folder):
        from filelock import FileLock

        with naming(f"the cache {folder.parent} (name another in SHALLOWCODE_CACHE)"):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not _is_whole(folder):
                    _build(folder, recipe, parts, private=private)
    return replace(Index.load(folder, recipe), name=None if private else folder.name)


@without_collection()
def _build(folder: Path, recipe: Recipe, parts: _Parts, *, private: bool) -> None:
    for abandoned in folder.parent.glob(f".{folder.name}.*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    log.info("Building the index in %s. This happens once.", folder)
    log.info("1/3 Reading the terminology")
    terminology, mentions = parts()
    with replacing(folder, folder=True, private=private) as draft:
        log.info("2/3 Indexing the names of %s concepts", f"{len(terminology.concepts):,}")
        catalogue = build_catalogue(terminology, mentions, recipe, draft / LUCENE_FOLDER)
        log.info("3/3 Weighting %s descriptions", f"{len(catalogue.texts):,}")
        Index.of(catalogue).save(draft)
        _record(draft)


def _record(folder: Path) -> None:
    """The files are on the disk before their stamps are, so that a power cut leaves no stamp of a lost file."""
    files = digests(folder)
    for name in files:
        with (folder / name).open("rb+") as file:
            os.fsync(file.fileno())
    record = {"digests": files, "stamps": {name: _stamp(folder / name) for name in files}}
    (folder / _RECORD).write_text(json.dumps(record), encoding="utf-8")


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _is_whole(folder: Path) -> bool:
    """As in git, a file is hashed again only if its size or its time has changed."""
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        touched = [name for name, stamp in record["stamps"].items() if _stamp(folder / name) != stamp]
        return damage(folder, {name: record["digests"][name] for name in touched}) is None
    except (OSError, ValueError, KeyError):
        return False


def _key(recipe: Recipe, identity: object) -> str:
    """A hash of all that goes into an index, the code that builds it included."""
    code = [path for pattern in _BUILT_BY for path in sorted(PACKAGE.glob(pattern))]
    tables = [path for pattern in _BUILT_FROM for path in sorted((DATA / "kb").glob(pattern))]
    key = hashlib.sha256(json.dumps([repr(recipe), identity]).encode())
    for part in (*(path.read_bytes() for path in (*code, *tables)), *fingerprints(recipe.sources)):
        key.update(part)
    return key.hexdigest()[:16]
