"""OMOP's vocabularies as Athena delivers them. A concept's code is its `concept_id`."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from shallowcode.errors import ShallowcodeError
from shallowcode.terminology.concepts import OMOP, Concept, Terminology
from shallowcode.terminology.releases import snomed
from shallowcode.terminology.releases.download import Download

log = logging.getLogger(__name__)

SYSTEM = OMOP
# Athena's name for each system that has one here.
SYSTEMS = {"ICD10CM": "icd10cm", "ICD10PCS": "icd10pcs", "ICD9CM": "icd9cm", "ICD9Proc": "icd9proc"} | {
    "SNOMED": snomed.SYSTEM,
    "CPT4": "cpt",
    "HCPCS": "hcpcs",
    "HPO": "hpo",
}

_ENGLISH = "4180186"
_SUCCEEDED_BY = ("Concept replaced by", "Concept same_as to", "Concept poss_eq to", "Concept alt_to to", "Maps to")
_COLUMNS = (
    "concept_id",
    "concept_name",
    "domain_id",
    "vocabulary_id",
    "standard_concept",
    "concept_code",
    "invalid_reason",
)


def is_athena(download: Download) -> bool:
    """A user's own table may be called concept.csv too."""
    return any("vocabulary_id" in member.head().lower() for member in download.named(r"concept\.csv")) or bool(
        download.named(r"concept_(relationship|synonym)\.csv")
    )


def athena_rows(download: Download, table: str, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Its .csv files have tabs and no quoting."""
    if file := download.one(rf"{table}\.csv"):
        yield from file.rows(columns)
    elif table == "concept":
        raise ShallowcodeError(f"{download.path}: holds no CONCEPT.csv; name the whole Athena download")


def read_athena(download: Download) -> Terminology:
    """By default the standard concepts; of a vocabulary that is asked for, all valid ones."""
    download.takes("Athena", ("vocabulary", "types"))
    domains = {name.lower() for name in download.options.get("types") or ("Condition", "Procedure")}
    vocabularies = {name.lower() for name in download.options.get("vocabulary", ())}
    found: dict[str, tuple[str, str, str]] = {}
    retired: dict[tuple[str, str], tuple[str, ...]] = {}
    met: set[str] = set()
    for code, name, domain, vocabulary, standard, own_code, invalid in athena_rows(download, "concept", _COLUMNS):
        met.add(vocabulary)
        if not domains & {"all", domain.lower()} or (vocabularies and vocabulary.lower() not in vocabularies):
            continue
        if invalid:
            retired[SYSTEM, code] = ()
        elif name.strip() and (vocabularies or standard == "S"):
            found[code] = name, domain.lower(), f"{SYSTEMS.get(vocabulary, vocabulary)}:{own_code}"
    if "CPT4" not in met and download.named(r"concept_cpt4\.csv"):
        log.warning("%s: has no CPT until Athena's cpt.sh or cpt.bat has put its names into CONCEPT.csv", download.path)
    if missing := vocabularies - {name.lower() for name in met}:
        raise ShallowcodeError(
            f"{download.path}: has no vocabulary {min(missing)}; it has {', '.join(sorted(met)[:200])}"
        )

    parents, synonyms = defaultdict(list), _synonyms(download, found)
    columns = ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason")
    for one, other, relationship, invalid in athena_rows(download, "concept_relationship", columns):
        if invalid or one == other:
            continue
        if relationship == "Is a" and one in found and other in found:
            parents[one].append(other)
        elif relationship in _SUCCEEDED_BY and other not in retired.get((SYSTEM, one), (other,)):
            retired[SYSTEM, one] += (other,)
    concepts = (
        Concept(
            code=code,
            system=SYSTEM,
            name=name,
            type="disorder" if domain == "condition" else domain,
            parents=tuple(parents.get(code, ())),
            synonyms=tuple(dict.fromkeys((name, *synonyms.get(code, ()))))[1:],
            descriptions=snomed.descriptions_of((name, *synonyms.get(code, ()))),
            aliases=(alias,),
        )
        for code, (name, domain, alias) in found.items()
    )
    versions = athena_rows(download, "vocabulary", ("vocabulary_id", "vocabulary_version"))
    return Terminology(
        concepts, {SYSTEM: next((version for name, version in versions if name == "None"), "undated")}, retired
    )


def _synonyms(download: Download, codes: Collection[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for code, name, language in athena_rows(
        download, "concept_synonym", ("concept_id", "concept_synonym_name", "language_concept_id")
    ):
        if language == _ENGLISH and code in codes:
            found[code].append(snomed.untagged(name)[0])
    if codes and not found:
        log.warning(
            "%s: has no English synonyms (CONCEPT_SYNONYM.csv), so a concept is found by one name only", download.path
        )
    return found
