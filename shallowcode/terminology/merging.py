"""Several terminologies as one."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from shallowcode.terminology.concepts import Concept, Terminology

log = logging.getLogger(__name__)


def merged(parts: Sequence[Terminology]) -> Terminology:
    """A code that comes again adds its names and parents.

    Of two releases of an ICD, the first says which codes there are, and the second only adds names to them.
    """
    concepts: dict[tuple[str, str], list[Concept]] = {}
    releases: dict[str, str] = {}
    for part in sorted(parts, key=lambda part: "unknown" in part.releases.values()):
        known = Terminology((first for first, *_ in concepts.values()), releases)
        fixed = {concept.system for concept in known.concepts if concept.billable is not None}
        for concept in part.concepts:
            key = concept.system, concept.code
            if concept.system in fixed and concept.billable is not None:
                if key in concepts and concepts[key][0].billable == concept.billable:
                    concepts[key].append(replace(concept, parents=()))
                continue
            # A table has no system of its own, so it comes last and its rows may add to others' codes.
            at = known.find(concept.code) if part.releases[concept.system] == "unknown" else None
            owner = concept if at is None else known.concepts[at]
            concepts.setdefault((owner.system, owner.code), []).append(concept)
            releases.setdefault(owner.system, part.releases[concept.system])
        for system in sorted(fixed & part.releases.keys()):
            log.info("The codes of %s are those of %s, the first release named", system, releases[system])
    retired = {
        key: new
        for part in parts
        for key, new in part.retired.items()
        if not (key in concepts and concepts[key][0].billable)
    }
    whole = Terminology(map(_merge, concepts.values()), releases, retired)
    _report_missing_parents(whole)
    return whole


def _report_missing_parents(terminology: Terminology) -> None:
    """In a user's own file they are typing errors, or the rest of a name that an unquoted comma cut."""
    unreleased = (concept for concept in terminology.concepts if terminology.releases[concept.system] == "unknown")
    orphans = [c for c in unreleased if any(terminology.find(code, c.system) is None for code in c.parents)]
    if orphans:
        first = orphans[0]
        log.warning("Ignoring parents that %s lacks, in %d concepts such as %s", first.system, len(orphans), first.code)


def _merge(rows: list[Concept]) -> Concept:
    first = rows[0]
    if len(rows) == 1:
        return first
    names = dict.fromkeys(name for row in rows for name in (row.name, *row.synonyms))
    return replace(
        first,
        synonyms=tuple(names)[1:],
        descriptions=tuple(dict.fromkeys(text for row in rows for text in row.descriptions)),
        lexicon=tuple(dict.fromkeys(text for row in rows for text in row.lexicon)),
        parents=tuple(dict.fromkeys(code for row in rows for code in row.parents)),
        aliases=tuple(dict.fromkeys(code for row in rows for code in row.aliases)),
    )
