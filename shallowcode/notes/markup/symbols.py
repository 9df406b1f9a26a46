"""Fonts in which a letter shows as a sign, as `þ` shows as a ticked box in Wingdings."""

from shallowcode.notes.markup.page import TICKED, UNTICKED

# Word also writes a sign as the private character at this distance from its letter.
_PRIVATE = 0xF000
_SIGNS = {
    "wingdings": dict.fromkeys("þýxüû", TICKED) | dict.fromkeys("¨opqr¡m", UNTICKED) | dict.fromkeys("§Øvlnu", "-"),
    "wingdings 2": dict.fromkeys("OPQRST", TICKED) | dict.fromkeys("£*", UNTICKED),
    "symbol": dict(zip("·³£®\xad¯abgdm", "-≥≤→↑↓αβγδμ", strict=True)),
}
_TABLES = {
    font: {ord(letter) + distance: sign for letter, sign in signs.items() for distance in (0, _PRIVATE)}
    for font, signs in _SIGNS.items()
}


def is_symbol_font(font: str) -> bool:
    return font.strip().lower() in _TABLES


def as_shown(text: str, font: str) -> str:
    """The sign that a lone letter shows in a symbol font. Several letters in a row are words, and stay."""
    if len(text.strip()) != 1:
        return text
    return text.translate(_TABLES.get(font.strip().lower(), {}))
