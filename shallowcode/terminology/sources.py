"""From a SOURCE, which is a built-in name or a path, to a terminology."""

import hashlib
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming
from shallowcode.files.streams import suffix_of, whole_text
from shallowcode.files.tables.named import has_header
from shallowcode.files.tables.reading import PARQUET, SHEETS
from shallowcode.files.text import lines_in, read_lines
from shallowcode.terminology import icd9, icd10pcs
from shallowcode.terminology.concepts import PCS, Terminology
from shallowcode.terminology.icd10cm import read_icd10cm
from shallowcode.terminology.lexicon import with_lexicon
from shallowcode.terminology.medic import read_medic
from shallowcode.terminology.merging import merged
from shallowcode.terminology.obo import read_obo
from shallowcode.terminology.options import parted
from shallowcode.terminology.packages import PACKAGES, package_data
from shallowcode.terminology.releases import athena, billing, fhir, icd, rf2, umls
from shallowcode.terminology.releases.download import Download, download_at
from shallowcode.terminology.table import COLUMNS, REQUIRED, read_concept_table

log = logging.getLogger(__name__)

_MEDIC_ROW = re.compile(r"[\w:| ]+\|\|[^|]")
_RELEASES = (
    ("SNOMED CT RF2", rf2.is_rf2, rf2.read_rf2),
    ("UMLS RRF", umls.is_umls, umls.read_umls),
    ("OMOP Athena", athena.is_athena, athena.read_athena),
    ("HCPCS", billing.is_hcpcs, billing.read_hcpcs),
    ("CPT", billing.cpt_lists, billing.read_cpt),
    ("FHIR JSON", fhir.is_fhir, fhir.read_fhir),
)
# A larger file, such as the gigabytes of UMLS, is known by its size and time.
_MOST_HASHED_BYTES = 50_000_000


def fingerprints(sources: Sequence[str]) -> Iterator[bytes]:
    """Of the files that the sources are read from."""
    for source in sources:
        if source in PACKAGES:
            files = [path for pattern in PACKAGES[source].files for path in sorted(package_data(source).glob(pattern))]
        else:
            top = parted(source)[0]
            files = sorted(path for path in top.rglob("*") if path.is_file()) if top.is_dir() else [top]
        for path in files:
            with naming(path):
                status = path.stat()
                if status.st_size > _MOST_HASHED_BYTES:
                    yield f"{status.st_size} {status.st_mtime_ns}".encode()
                else:
                    with path.open("rb") as file:
                        yield hashlib.file_digest(file, "sha256").digest()


def read_sources(sources: Sequence[str], *, lexicon: bool = False) -> Terminology:
    """Merge the sources, and then add the names of any ICD index among them."""
    parts, wordings = [], {}
    for source in sources:
        if source in PACKAGES:
            parts.append(_built_in(source, lexicon=lexicon))
            continue
        with download_at(source) as download:
            if icd.is_icd(download):
                log.info("Reading %s as an ICD release", download.path)
                found, wordings[source] = icd.read_icd(download)
            else:
                found, wordings[source] = [_read(download)], icd.Wording()
            for inner in download.named(r".*\.zip"):
                log.warning("%s: is a zip inside the release, and was not read", inner.label)
        if not any(part.concepts for part in found) and not any(wordings[source]):
            raise ShallowcodeError(f"{source}: holds no concepts")
        parts += found
    whole = merged(parts)
    for source, wording in wordings.items():
        whole = icd.with_wording(whole, wording, source) if any(wording) else whole
    if flat := sorted(whole.releases.keys() - {concept.system for concept in whole.concepts if concept.parents}):
        log.info("%s has no hierarchy, so a specific code cannot overrule its ancestors", ", ".join(flat))
    return whole


def _built_in(source: str, *, lexicon: bool) -> Terminology:
    if source == "icd10cm":
        diagnoses = read_icd10cm(package_data(source))
        return with_lexicon(diagnoses) if lexicon else diagnoses
    if source == PCS:
        return icd10pcs.read_icd10pcs(package_data(source), lexicon=lexicon)
    if source in icd9.FILES:
        return icd9.read_icd9(package_data(source), source, lexicon=lexicon)
    path = package_data(source) / "hp.obo"
    return read_obo(path, read_lines(path), system="hpo")


def _read(download: Download) -> Terminology:
    for name, recognises, read in _RELEASES:
        if recognises(download):
            log.info("Reading %s as %s", download.path, name)
            return read(download)
    if inner := download.named(r".*\.zip"):
        raise ShallowcodeError(f"{download.path}: holds a zip, {inner[0].name}; name that one, unpacked if need be")
    if [member.label for member in download.members] != [download.path] or suffix_of(download.path) in (".xml", ".pdf"):
        raise ShallowcodeError(
            f"{download.path}: no release that can be read. Expected {', '.join(release[0] for release in _RELEASES)}, "
            "or CDC's or CMS's files for ICD; name an OBO, MEDIC or table file by itself"
        )
    return _read_file(download.path, download)


def _read_file(path: Path, download: Download) -> Terminology:
    download.takes("a plain file", ("system",))
    system = download.option("system", "").lower() or None
    lines = [] if suffix_of(path) in (*SHEETS, *PARQUET) else lines_in(whole_text(path))
    if suffix_of(path) == ".obo" or any(line.strip().lower() == "[term]" for line in lines):
        return read_obo(path, lines, system=system)
    if not has_header(lines, COLUMNS, REQUIRED) and any(_MEDIC_ROW.match(line) for line in lines):
        return read_medic(path, lines)
    return read_concept_table(path, system)
