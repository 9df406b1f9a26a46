"""The UMLS Metathesaurus in Rich Release Format. A concept's code is its CUI."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from shallowcode.errors import ShallowcodeError
from shallowcode.terminology.concepts import PROCEDURE, Concept, Terminology
from shallowcode.terminology.releases import snomed
from shallowcode.terminology.releases.download import Download

log = logging.getLogger(__name__)

SYSTEM = "umls"

_WIDTHS = {"MRCONSO": 18, "MRSTY": 6, "MRREL": 16, "MRCUI": 7, "MRDOC": 4}
# The semantic group of disorders less its findings; and laboratory, diagnostic and therapeutic procedures.
_DISORDERS = ("T019", "T020", "T037", "T046", "T047", "T048", "T049", "T050", "T184", "T190", "T191")
_PROCEDURES = ("T059", "T060", "T061")
_LANGUAGES = {"en": "ENG", "es": "SPA", "fr": "FRE", "de": "GER", "pt": "POR", "it": "ITA", "nl": "DUT"}
_CUI = re.compile(r"C[\dL]\d+")


def is_umls(download: Download) -> bool:
    return bool(download.named(r"MR(CONSO|STY|REL)\.RRF.*|.*\.nlm"))


def _rows(download: Download, table: str) -> Iterator[list[str]]:
    """Bars between the cells and after the last, no header and no quoting."""
    if file := download.one(rf"{table}\.RRF"):
        for number, line in file.lines():
            cells = line.split("|")
            if len(cells) != _WIDTHS[table] + 1 or cells[-1] or (table != "MRDOC" and not _CUI.fullmatch(cells[0])):
                raise file.fault(number, f"a CUI and {_WIDTHS[table] - 1} more cells, each with | after it")
            yield cells


def read_umls(download: Download) -> Terminology:
    download.takes("UMLS", ("vocabulary", "types", "language"))
    if not download.one(r"MRCONSO\.RRF"):
        raise ShallowcodeError(
            f"{download.path}: holds no MRCONSO.RRF; take the Metathesaurus subset, or run MetamorphoSys"
        )
    types, sources = _types(download), {name.upper() for name in download.options.get("vocabulary", ())}
    asked = download.option("language", "en")
    names, languages = _names(download, types, sources, language := _LANGUAGES.get(asked.lower(), asked.upper()))
    if not names and languages:
        other = "ENG" if "ENG" in languages else languages.most_common(1)[0][0]
        log.warning("%s: has no names in the language %s, so those in %s are used", download.path, language, other)
        names, _ = _names(download, types, sources, other)
    parents = _parents(download, names, sources)
    concepts = (
        Concept(
            code=code,
            system=SYSTEM,
            name=terms[0],
            type="disorder" if types is None else types[code],
            parents=tuple(parents.get(code, ())),
            synonyms=tuple(terms[1:]),
            descriptions=snomed.descriptions_of(terms),
        )
        for code, terms in names.items()
    )
    return Terminology(concepts, {SYSTEM: _release(download)}, _retired(download))


def _release(download: Download) -> str:
    stated = [row[3] for row in _rows(download, "MRDOC") if row[1] == "umls.release.name"]
    in_path = (release for member in download.members for release in re.findall(r"20\d\dA[AB]", str(member.label)))
    return stated[0] if stated else next(in_path, "undated")


def _retired(download: Download) -> dict[tuple[str, str], tuple[str, ...]]:
    """`SUBX` marks a living concept that MetamorphoSys left out of the user's subset."""
    found: dict[tuple[str, str], tuple[str, ...]] = {}
    for code, _, relation, _, _, successor, *_ in _rows(download, "MRCUI"):
        if relation != "SUBX":
            found[SYSTEM, code] = (*found.get((SYSTEM, code), ()), *filter(None, [successor]))
    return found


def _types(download: Download) -> dict[str, str] | None:
    """The wanted concepts, each with its type. None is all of them, for lack of MRSTY."""
    asked = {name.lower() for name in download.options.get("types") or (*_DISORDERS, *_PROCEDURES)}
    if not download.one(r"MRSTY\.RRF"):
        if "types" in download.options and asked != {"all"}:
            raise ShallowcodeError(f"{download.path}: holds no MRSTY.RRF, so semantic types cannot be told")
        log.warning("%s: has no semantic types (MRSTY.RRF), so every concept is taken, as a disorder", download.path)
        return None
    found: dict[str, str] = {}
    used = {"all"}
    for code, tui, _, name, *_ in _rows(download, "MRSTY"):
        if matched := asked & {"all", tui.lower(), name.lower()}:
            used |= matched
            found.setdefault(
                code, PROCEDURE if tui in _PROCEDURES else "disorder" if tui in _DISORDERS else name.lower()
            )
    if "types" in download.options and (unused := asked - used):
        raise ShallowcodeError(f"{download.path}: no concept has the semantic type {min(unused)}")
    return found


def _names(
    download: Download, wanted: Collection[str] | None, sources: Collection[str], language: str
) -> tuple[dict[str, list[str]], Counter[str]]:
    """Each concept's names, the preferred one first; and how many names there are in each language.

    `ISPREF` only picks among equal strings. The preferred name also has the preferred term and its preferred form.
    """
    found: defaultdict[str, list[str]] = defaultdict(list)
    languages: Counter[str] = Counter()
    met = set()
    for row in _rows(download, "MRCONSO"):
        met.add(source := row[11].upper())
        if row[16] == "N" and row[14] and (not sources or source in sources) and (wanted is None or row[0] in wanted):
            languages[row[1]] += 1
            if row[1] == language:
                name = (
                    snomed.untagged(row[14], full=source.startswith(("SNOMED", "SCT")))[0]
                    if row[12] == "FN"
                    else row[14]
                )
                terms = found[row[0]]
                terms.insert(0 if (row[2], row[4], row[6]) == ("P", "PF", "Y") else len(terms), name)
    if missing := set(sources) - met:
        raise ShallowcodeError(f"{download.path}: has no source {min(missing)}; it has {', '.join(sorted(met)[:200])}")
    return {code: list(dict.fromkeys(terms)) for code, terms in found.items()}, languages


def _parents(download: Download, codes: Collection[str], sources: Collection[str]) -> dict[str, list[str]]:
    """From the sources asked for, or else from the one with the most: all of them together are one tangle of cycles."""
    by_source: defaultdict[str, dict[tuple[str, str], None]] = defaultdict(dict)
    for row in _rows(download, "MRREL"):
        child, relation, parent = row[0], row[3], row[4]
        if relation in ("PAR", "CHD") and row[14] == "N" and child != parent and child in codes and parent in codes:
            by_source[row[10].upper()][(child, parent) if relation == "PAR" else (parent, child)] = None
    if not sources and by_source:
        sources = [max(by_source, key=lambda name: len(by_source[name]))]
        log.info("%s: taking the hierarchy of %s", download.path, *sources)
    parents = defaultdict(list)
    for child, parent in dict.fromkeys(pair for name in sorted(sources) for pair in by_source[name]):
        parents[child].append(parent)
    return parents
