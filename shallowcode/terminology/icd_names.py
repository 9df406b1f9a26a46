"""From the wording of ICD titles to phrases that a note could hold."""

import re
from functools import lru_cache

_OPTIONAL = re.compile(r"\s*\(([^()]*)\)")
_BRACKET = re.compile(r"\s*\[([^\[\]]*)\]")
_CODE_REFERENCE = re.compile(r"\b[A-Z]\d\d(?:\.|-[A-Z]\d)|conditions? (?:in|listed|classifi)", re.IGNORECASE)
_SILENT = re.compile(
    r"""(?=[,\ onu])(?:  # Its first letters, for speed.
    ,\ (?:[\w-]+\ ){0,2}(?:unspecified|not\ specified)(?=,|$)
    | \ without\ (?:foreign\ body|damage\ to\ nail)
    | ,?\ (?:without|not\ (?:specified|stated|intractable)|unspecified\ (?:as|whether))\b
      (?:(?!\ with\b|\ of\ (?:right|left)\b)[^,])*
    | ,?\ (?:not\ elsewhere\ classified|not\ otherwise\ specified|uncomplicated)
    | \b(?:of\ )?unspecified
      \ (?:sites?|parts?|side|type|severity|cause|origin|degree|organism|trimester|extent|duration)\b
    | \b(?:unspecified|NOS|NEC)\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMAS = re.compile(r" ,(?: ?,)*|,(?: ?,)+")
# A title is read as its own, as a parent's and as a child's, all within one category.
_MEMORY = 2000
_SIDE = re.compile(r"\b(?:right|left|bilateral)\b")
_WORD = re.compile(r"[\w'-]+")


@lru_cache(_MEMORY)
def tidy(name: str) -> str:
    return _COMMAS.sub(",", " ".join(name.split())).strip(" ,")


@lru_cache(_MEMORY)
def spoken(name: str) -> str:
    """A name less what a note says by silence: "unspecified", "NOS", "without complications"."""
    return tidy(_SILENT.sub(" ", name))


@lru_cache(_MEMORY)
def essential_words(name: str) -> tuple[str, ...]:
    """The words that a note must hold for a title to apply."""
    words = _WORD.findall(spoken(_bare(name)).lower())
    return tuple([word for word in words if word not in ("of", "the", "in", "and", "or")])


def _bare(name: str) -> str:
    """Without what stands in either kind of bracket."""
    return _OPTIONAL.sub("", _BRACKET.sub("", name)) if "(" in name or "[" in name else name


def side(name: str) -> str | None:
    match = _SIDE.search((_OPTIONAL.sub("", name) if "(" in name else name).lower())
    return match[0] if match else None


def phrases(name: str) -> list[str]:
    """A name without its optional words, then with each of them, then with each bracketed synonym."""
    if _CODE_REFERENCE.search(name):
        return []
    variants = [_bare(name)]
    if variants[0] != name:
        plain = _BRACKET.sub("", name)
        for match in _OPTIONAL.finditer(plain):
            variants.append(_OPTIONAL.sub("", _with(plain, match, glued=not match[0][0].isspace())))
        variants += [_bare(_instead(name, match)) for match in _BRACKET.finditer(name)]
    found = [spoken(variant) for variant in variants]
    if " without " in variants[0]:
        found.append(tidy(re.sub(r"(?i)\bunspecified\b", "", variants[0])))
    return [phrase for phrase in dict.fromkeys(found) if phrase]


def _with(name: str, match: re.Match[str], *, glued: bool) -> str:
    """Take in one optional word. "Chronic kidney disease (CKD)" gives an abbreviation instead."""
    if _is_abbreviation(match[1]):
        return _instead(name, match)
    return f"{name[: match.start()]}{'' if glued else ' '}{match[1]}{name[match.end() :]}"


def _instead(name: str, match: re.Match[str]) -> str:
    """Put a synonym in place of the words before it: those that it abbreviates, or else the last."""
    before, synonym, after = _OPTIONAL.sub("", name[: match.start()]).split(), match[1], name[match.end() :]
    if _is_abbreviation(synonym):
        sizes = [size for size, word in enumerate(before[::-1], 1) if word[0].lower() == synonym[0].lower()]
        size = min(sizes, key=lambda size: abs(size - len(synonym)), default=len(before))
    else:
        size = len(before) if not after and " " in synonym else 1
    return f"{' '.join(before[: max(0, len(before) - size)])} {synonym}{after}"


def _is_abbreviation(text: str) -> bool:
    return " " not in text and sum(c.isupper() for c in text) >= 2
