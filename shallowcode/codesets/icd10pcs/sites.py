"""The body part of a procedure whose name does not give it: "ORIF", "biopsy", "excision of a lipoma"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from shallowcode.codesets.icd10pcs.anatomy import Place, part_of, regions_of, with_part
from shallowcode.codesets.icd10pcs.drafts import SURE, Draft, leading, procedures
from shallowcode.codesets.icd10pcs.report import DIAGNOSES, Report, among, distance
from shallowcode.learn.memo import remembered
from shallowcode.terminology.concepts import STEM

# By a usual code, the body parts that may take its place. Any other code keeps its body system.
_CHOICES = {
    "0[NPQ]": "0[NPQ].",
    "0SRR": "0SR",
    "0[RS]": "0R[C-X]|0S[79C-Q]",
    "0DN": "0D.",
    "0D.8": "0D[8AB]",
    "0D.[0-9A]": "0D[1-9A]",
    "0D": "0D[B-P]",
    "0B.[CDFHKM]": "0B[CDFHK]",
    "0B": "0B[1-69]",
    "0H": "0H[0-9A-N]|08[NQ]",
    "0G": "0G[LN]",
    "08": "08[NQ]",
    "0C": "0C[MRST]",
    "0X": "0X[L-V]",
    "0[WY][QU]": "0Y[57]|0WF",
    "0Y": "0Y[P-X]",
}
# An endoscopist says where the scope is, and up to this many sentences later what was done there.
_ENDOSCOPY_SENTENCES = 2
# The places of a list stand at most this many tokens apart.
_LIST_TOKENS = 6
# An operative report's most named place is its site if it is named this many times as often as the next.
_LEAD = 1.5


class _Site(NamedTuple):
    stems: tuple[str, ...]
    is_vague: bool
    place: Place


@cache
def _choices(stem: str) -> re.Pattern[str]:
    return re.compile(next((parts for usual, parts in _CHOICES.items() if re.match(usual, stem)), f"{stem[:2]}."))


class Sites:
    def __init__(self, report: Report) -> None:
        self._report = report

    def settled(self, drafts: Sequence[Draft]) -> list[Draft]:
        """One draft for each site."""
        found = [draft for draft in drafts if not _is_open(draft)]
        for mentions in procedures(filter(_is_open, drafts), _kind):
            found += self._of_procedure(mentions)
        return found

    def _of_procedure(self, mentions: Sequence[Draft]) -> Iterator[Draft]:
        """By a mention's own sentence, by the other mentions, or by the whole note."""
        stated_sites = {id(draft): self._stated(draft) for draft in mentions}

        def exact(some: Sequence[Draft]) -> list[_Site]:
            sites = (site for draft in some if draft.fact.score >= SURE for site in stated_sites[id(draft)])
            return list({site.stems: site for site in sites if not site.is_vague}.values())

        shared_sites = exact(leading(mentions)) or exact(mentions)
        for draft in mentions:
            sites = stated_sites[id(draft)]
            if all(site.is_vague for site in sites) and draft.is_done:
                regions = self._regions(draft)
                is_needed = "4" in draft.open and "?" not in draft.open
                finer = [site for site in shared_sites if not regions or regions & site.place.anatomy.regions]
                sites = finer or self._site_of_note(draft.code[:STEM], regions, is_needed) or sites
            if sites:
                yield from self._placed(draft, sites)
            elif "4" not in draft.open:
                yield draft
            elif draft.whole or not (draft.is_implied or "?" in draft.open):
                yield draft.unknown(self._possible(draft), "Which body part? The note does not say")

    def _placed(self, draft: Draft, sites: Sequence[_Site]) -> Iterator[Draft]:
        by_stem = {stem: site for site in sites for stem in site.stems}
        for stem, site in by_stem.items():
            code = with_part(draft.code, part_of(stem))
            same = stem == self._report.codes.found_as(draft.code)
            yield draft.settled(draft.code if same else code, "4~?", "site", self._report.words(site.place))

    @remembered
    def _sites_for(self, stem: str) -> dict[Place, _Site]:
        """The note's places at which this operation can be done."""
        found, choices = {}, _choices(stem)
        for place in self._report.places:
            parts = [part for part in place.anatomy.parts if choices.fullmatch(part)]
            if parts := [part for part in parts if self._report.codes.is_valid(with_part(stem, part))]:
                stems = tuple(with_part(stem, part) for part in parts if part[:2] == parts[0][:2])
                found[place] = _Site(stems, parts[0] in place.anatomy.vague, place)
        return found

    def _stated(self, draft: Draft) -> list[_Site]:
        """The nearest site in its sentence, and those in one list with it."""
        report, sites = self._report, self._sites_for(draft.code[:STEM])
        is_endoscopy = draft.code[STEM] == "8" and report.is_operative and not draft.is_title
        vague: list[_Site] = []
        for back in range(1 + _ENDOSCOPY_SENTENCES * is_endoscopy):
            near = [
                sites[place] for place in among(report.places, report.sentence(draft.place, back)) if place in sites
            ]
            if exact := [site for site in near if not site.is_vague]:
                nearest = min(exact, key=lambda site: (distance(site.place, draft.place), -site.place.first))
                return [nearest] if back else self._listed_with(nearest, near)
            vague = vague or near[:1]
        return vague

    def _listed_with(self, site: _Site, near: list[_Site]) -> list[_Site]:
        first = last = near.index(site)
        while first > 0 and self._are_listed(near[first - 1], near[first]):
            first -= 1
        while last + 1 < len(near) and self._are_listed(near[last], near[last + 1]):
            last += 1
        return [listed for listed in near[first : last + 1] if not listed.is_vague]

    def _are_listed(self, one: _Site, other: _Site) -> bool:
        between = self._report.wording.forms(one.place.end, other.place.first)
        return len(between) <= _LIST_TOKENS and not {",", "and", "/"}.isdisjoint(between) and "with" not in between

    def _regions(self, draft: Draft) -> frozenset[str]:
        """Those that its sentence names: the bone of an "ORIF of the ankle" is in the leg."""
        places = among(self._report.places, self._report.sentence(draft.place)) if draft.is_title else ()
        return frozenset(region for place in places for region in place.anatomy.regions)

    @remembered
    def _site_of_note(self, stem: str, regions: frozenset[str], is_needed: bool) -> list[_Site]:
        """Those of the diagnosis, or else the one that an operative report keeps naming."""
        report = self._report
        sites = [site for site in self._sites_for(stem).values() if not regions or regions & site.place.anatomy.regions]
        sites = [site for site in sites if not site.is_vague] or (sites if is_needed else [])
        for section in DIAGNOSES:
            if named := {site.stems: site for site in sites if report.section(site.place.first) == section}:
                if len(named) == 1 or (report.is_operative and section == DIAGNOSES[0] and is_needed):
                    return list(named.values())
                break
        if not (report.is_operative and is_needed):
            return []
        votes = Counter(site.stems for site in sites if report.is_of_now(site.place.first))
        (best, most), (_, next_most), *_ = [*votes.most_common(2), (None, 0), (None, 0)]
        return [site for site in sites if site.stems == best][:1] if most >= _LEAD * next_most else []

    def _possible(self, draft: Draft) -> list[str]:
        """Its usual prefix first."""
        codes, stem, regions = self._report.codes, draft.code[:STEM], self._regions(draft)
        tables = {stem[:3], *(f"0{system}{stem[2]}" for system in ("NPQ" if stem[1] in "NPQ" else ""))}
        tables |= {f"0{system}{stem[2]}" for system in ("RS" if stem[1] in "RS" else "")}
        stems = [other for table in sorted(tables) for other in codes.stems(table)]
        fitting = [other for other in stems if _choices(stem).fullmatch(part_of(codes.found_as(other)))]
        near = [other for other in fitting if regions & regions_of(part_of(codes.found_as(other)))]
        return sorted(near or fitting or [stem], key=lambda other: other != stem)


def _is_open(draft: Draft) -> bool:
    return not draft.choices and not {"4", "~"}.isdisjoint(draft.open)


def _kind(draft: Draft) -> tuple[object, ...]:
    """Mentions of one operation on one kind of body part share their sites."""
    return draft.code[2], _choices(draft.code[:STEM]), draft.code[5], draft.code[6] == "X"
