"""Chapter 19: a complication of a device, which is named by the trouble and the device side by side."""

from shallowcode.codesets.icd10cm.claim import Claim, Reason
from shallowcode.codesets.icd10cm.stated import LISTED
from shallowcode.codesets.icd10cm.tables import Patterns, phrase_table
from shallowcode.codesets.wording import Mention

# In the order of the cells of `kb/guidelines/devices.tsv`.
_TROUBLES = ("infected", "failed", "loose", "clotted", "narrowed", "painful")
_COMPLICATIONS, _STATUSES = Patterns("T80.2 T82-T85"), Patterns("Z95-Z98")
_BETWEEN = {"of", "the", "his", "her", "a", "an", ",", "left", "right", "bilateral", "forearm", "loop", "upper", "arm"}
_REASON = Reason("A complication of this device", "I.C.19.g.1")


def apply(claim: Claim) -> None:
    table, wording = phrase_table("devices", len(_TROUBLES)), claim.wording
    for device in wording.found(None, table.vocabulary) if not claim.chosen(_COMPLICATIONS) else ():
        if not device.holds or wording.section(device) not in (*LISTED, None):
            continue
        for trouble, code in zip(_TROUBLES, table.rows[device.meaning], strict=True):
            beside = [words for words in wording.near(device, trouble) if _adjoins(claim, words, device)]
            if beside and code != "-" and not beside[0].assertion.historical:
                claim.add(f"{code}A", _REASON, [], sorted([device, beside[0]], key=lambda words: words.first))
                statuses = [
                    p for p in claim.chosen(_STATUSES) if any(at.distance(device) == 0 for at in claim.places(p))
                ]
                claim.replace(statuses, f"{code}A", _REASON)
                return


def _adjoins(claim: Claim, trouble: Mention, device: Mention) -> bool:
    between = claim.wording.forms(min(trouble.end, device.end), max(trouble.first, device.first))
    return _BETWEEN.issuperset(between) and not (between and trouble.first > device.first)
