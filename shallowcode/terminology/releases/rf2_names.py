"""The names of SNOMED CT's concepts in a language and dialect."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from sys import intern
from typing import NamedTuple

from shallowcode.terminology.releases import snomed
from shallowcode.terminology.releases.download import Download
from shallowcode.terminology.releases.rf2_rows import active_rows

log = logging.getLogger(__name__)

_FULL_NAME, _SYNONYM, _PREFERRED = "900000000000003001", "900000000000013009", "900000000000548007"
_US, _GB = "900000000000509007", "900000000000508004"
_DIALECTS = {"en": _US, "en-us": _US, "en-gb": _GB, "es": "450828004"}
_SPELLINGS = {"us": "en-us", "gb": "en-gb", "uk": "en-gb", "en-uk": "en-gb"}


class _Description(NamedTuple):
    key: str
    language: str
    full: bool
    term: str


def names_of(download: Download, wanted: Collection[str]) -> Iterator[tuple[str, list[str], str]]:
    """Each concept's id, its names with the dialect's preferred one first, and its semantic tag."""
    described: defaultdict[str, list[_Description]] = defaultdict(list)
    columns = ("conceptId", "languageCode", "typeId", "term")
    for key, code, language, kind, term in active_rows(
        download, "sct2_Description_", columns, lambda r: r[0] in wanted
    ):
        if term.strip() and kind in (_FULL_NAME, _SYNONYM):
            described[code].append(_Description(key, intern(language.lower()[:2]), kind == _FULL_NAME, term))
    if lacking := len(wanted) - len(described):
        log.warning("%s: left out %d concepts without a description; is a file cut short?", download.path, lacking)
    asked = _language(download, Counter(row.language for rows in described.values() for row in rows))
    preferred, untranslated = _preferred(download, asked), 0
    for code in sorted(described):
        rows = described.pop(code)
        if asked.isdecimal():
            languages = {row.language for row in rows if row.key in preferred}
            spoken = [row for row in rows if row.language in languages]
        else:
            spoken = [row for row in rows if row.language == asked[:2]]
            untranslated += not spoken
        tags = (snomed.untagged(row.term)[1] for row in rows if row.full)
        yield code, _ordered(spoken or rows, preferred), next(filter(None, tags), "")
    if untranslated:
        log.warning("%s: %d concepts have no name in %s, and keep their others", download.path, untranslated, asked)


def _ordered(rows: Sequence[_Description], preferred: Collection[str]) -> list[str]:
    """The preferred synonym, the fully specified name without its tag, and the rest."""
    ranked = sorted(rows, key=lambda row: 1 if row.full else 0 if row.key in preferred else 2)
    return list(dict.fromkeys(snomed.untagged(row.term, full=True)[0] if row.full else row.term for row in ranked))


def _language(download: Download, languages: Counter[str]) -> str:
    """A language with or without its region, or a language reference set's id."""
    asked = download.option("language", download.option("dialect", "en")).lower().replace("_", "-")
    asked = _SPELLINGS.get(asked, asked)
    if languages and not asked.isdecimal() and asked[:2] not in languages:
        other = "en" if "en" in languages else languages.most_common(1)[0][0]
        log.warning("%s: has no descriptions in the language %s, so those in %s are used", download.path, asked, other)
        return other
    if "-" in asked and asked not in _DIALECTS:
        log.warning("%s: for the dialect %s, give its language reference set's id as #language=", download.path, asked)
        return asked[:2]
    return asked


def _preferred(download: Download, language: str) -> set[str]:
    """The ids of descriptions. For a language whose reference set is not known here, any set will do."""
    dialect = _DIALECTS.get(language, language)
    columns = ("refsetId", "referencedComponentId", "acceptabilityId")
    rows = active_rows(download, "der2_cRefset_Language", columns, lambda r: r[0] == dialect or not dialect.isdecimal())
    if not (found := {description for _, _, description, acceptability in rows if acceptability == _PREFERRED}):
        log.warning("%s: has no language reference set for %s, so fully specified names lead", download.path, language)
    return found
