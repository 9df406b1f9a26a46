"""Where a note says that a cancer has spread to, by `kb/guidelines/secondary_sites.tsv`."""

from collections.abc import Iterator, Sequence

from shallowcode.codesets.icd10cm.tables import phrase_table
from shallowcode.codesets.wording import Mention, Wording
from shallowcode.text.words import CONTENT

_IN_A_LIST = {",", "and", "&", "the", "his", "her", "to", "both", "left", "right", "bilateral", "multiple"}
_PREPOSITIONS = ("to", "in", "involving")
# "Metastatic small cell carcinoma of the left lung to" has this many tokens between its ends.
_TO_PREPOSITION = 8
# "Cancer of the left lung"
_TO_PRIMARY_SITE = 3


def secondary_sites(wording: Wording) -> Iterator[tuple[Mention, str]]:
    """Each site of "metastatic to the liver, bone and lung", or of "liver and bone metastases", with its code."""
    table = phrase_table("secondary_sites", 2)
    for meaning in ("spread to", "metastatic", "metastases"):
        for spread in (words for words in wording.found(meaning) if words.holds):
            sites = wording.near(spread, None, table.vocabulary)
            if meaning == "metastases":
                listed = _before(wording, spread, [site for site in sites if table.rows[site.meaning][1] == "any"])
            else:
                start = spread.end if meaning == "spread to" else _after_preposition(wording, spread, sites)
                listed = _after(wording, start, sites) if start else iter(())
            yield from ((site, table.rows[site.meaning][0]) for site in listed)


def primary_sites(wording: Wording) -> Iterator[tuple[Mention, str]]:
    """The breast of "metastatic carcinoma of the breast to bone", with its code."""
    for metastatic in (words for words in wording.found("metastatic") if words.holds):
        table = phrase_table("primary_sites", 1)
        for site in wording.near(metastatic, None, table.vocabulary):
            follows = 0 < site.first - metastatic.end < _TO_PREPOSITION
            is_origin = follows and wording.forms(site.end, site.end + 1) == ["to"] and is_primary_site(wording, site)
            if is_origin and wording.before(site, "carcinoma", _TO_PRIMARY_SITE):
                yield site, table.rows[site.meaning][0]


def is_primary_site(wording: Wording, site: Mention) -> bool:
    """Whether these are the words of "lung cancer" or "cancer of the lung" that name the organ."""
    if wording.after(site, "primary tumor", 0):
        return True
    between = (
        wording.forms(tumor.end, site.first) for tumor in wording.before(site, "primary tumor", _TO_PRIMARY_SITE)
    )
    return any(forms[:1] == ["of"] and _IN_A_LIST.issuperset(forms[1:]) for forms in between)


def _after_preposition(wording: Wording, metastatic: Mention, sites: Sequence[Mention]) -> int | None:
    """The token after the "to" of "metastatic melanoma to", or of "metastatic cancer of the colon to"."""
    tumors = wording.after(metastatic, "primary tumor", _TO_PREPOSITION)
    origins = [site for site in sites if tumors and site.first > tumors[0].first and is_primary_site(wording, site)]
    for words in (*tumors[:1], *origins[:1]):
        if (forms := wording.forms(words.end, words.end + 1)) and forms[0] in _PREPOSITIONS:
            return words.end + 1
    return None


def _after(wording: Wording, start: int, sites: Sequence[Mention]) -> Iterator[Mention]:
    """The unbroken list from a token. It ends before a site that starts something else: "and heart failure"."""
    kinds, end = wording.document.tokens.kind, start
    for site in (site for site in sites if site.first >= start):
        if not _IN_A_LIST.issuperset(wording.forms(end, site.first)) or wording.after(site, "primary tumor", 0):
            return
        goes_on = site.end < wording.around(site)[1] and kinds[site.end] == CONTENT
        if end > start and goes_on and not wording.after(site, "after a site", 0):
            return
        yield site
        end = site.end


def _before(wording: Wording, metastases: Mention, sites: Sequence[Mention]) -> Iterator[Mention]:
    """The unbroken list that ends at "metastases"."""
    first = metastases.first
    for site in reversed([site for site in sites if site.end <= metastases.first]):
        between = wording.forms(site.end, first)
        if not _IN_A_LIST.issuperset(between) or (between and first == metastases.first):
            return
        if is_primary_site(wording, site):
            return
        yield site
        first = site.first
