"""Telling users of codes that a release has retired."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

from shallowcode.records import Note
from shallowcode.terminology.concepts import PCS, Terminology

log = logging.getLogger(__name__)

_MOST_NAMED = 8


def retirement(terminology: Terminology, code: str, system: str | None = None) -> str | None:
    """A sentence on a retired code and its successors, or None for any other code."""
    if (successors := terminology.successors(code, system)) is None:
        return None
    if not successors:
        return f"{code} is retired, and the release names no successor"
    return f"{code} is retired, and succeeded by {_some(successors)}"


def why_unknown(terminology: Terminology, code: str, system: str | None = None) -> str:
    return retirement(terminology, code, system) or f"{code} is not a code of {', '.join(terminology.releases)}"


def report_retired(notes: Iterable[Note], terminology: Terminology) -> None:
    """A warning for each retired code among the labels, the commonest first, and one for all ICD categories.

    No label is moved to a successor: most are only possible equivalents, between which a coder must choose.
    """
    labels = Counter(
        (label.code, label.system) for note in notes for label in (*(note.facts or ()), *(note.codes or ()))
    )
    categories = []
    for (code, system), uses in labels.most_common():
        if sentence := retirement(terminology, code, system):
            log.warning("%s (%d %s)", sentence, uses, "label" if uses == 1 else "labels")
        elif (at := terminology.find(code, system)) is not None:
            concept = terminology.concepts[at]
            if concept.billable is False and concept.system != PCS:  # Its prefixes are usual labels.
                categories.append(concept.code)
    if categories:
        named = _some(list(dict.fromkeys(categories)))
        log.warning(
            "Some labels are categories in this release, and may have been split since they were given: %s", named
        )


def _some(codes: Sequence[str]) -> str:
    more = f" and {len(codes) - _MOST_NAMED} more" if len(codes) > _MOST_NAMED else ""
    return f"{', '.join(codes[:_MOST_NAMED])}{more}"
