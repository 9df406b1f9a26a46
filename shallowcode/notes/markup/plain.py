"""Telling whether a note's text is markup, and making it plain."""

import html
import re
from dataclasses import replace

from shallowcode.errors import ShallowcodeError
from shallowcode.files.text import MOST_RECORD_CHARACTERS
from shallowcode.notes.markup.page import check_tags
from shallowcode.records import Note

_RTF = re.compile(r"\{\\rtf[\d\\]")
_TAGS = (
    "html|body|p|div|span|br|table|tr|td|ul|ol|li|dl|h[1-6]|b|i|u|s|del|strike|strong|em|font|pre|sup|sub|section"
    "|blockquote|center|paragraph|content"
)
# Prose has "<3 cm" and "<b.i.d.", but no closing tag and no `<br>`.
_HTML = re.compile(rf"</(?:{_TAGS})\s?>|<(?:br|p|li|html|body|div)(?:\s[^<>]{{0,200}})?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,7});")
_EXCEL_ESCAPE = re.compile(r"_x000([9ABD])_", re.IGNORECASE)
_HL7_BREAK = re.compile(r"\\(?:\.br|\.sp ?\d{0,9}|\.ce|X0D\\\\X0A|X(?:0[DA]){1,2})\\", re.IGNORECASE)
_HL7_STYLE = re.compile(r"\\(?:[HN]|\.(?:fi|nf|in|ti|sk) ?[+-]?\d{0,9})\\")
_HL7_CHARACTER = re.compile(r"\\([FSTRE]|X(?:[0-9A-Fa-f]{2})+)\\")
_HL7_CHARACTERS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\"}
_BACKSLASH = re.compile(r"""\\{1,2}([nrt"'])|\\u([0-9a-fA-F]{4})""")
# A backslash that was typed for a slash, as in "pain\nausea" and "l\r knee".
_SLIP = re.compile(r"[a-z]\\(?:n(?:ause|umbness|ight|ormal|egative|eck)|r(?:ash|ight|un\b|etch))|\b[Ll]\\r\b")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def plain_note(note: Note) -> Note:
    """The note with plain text, or with an error. Labels' offsets count the text as it is, so a labelled one stays."""
    if note.error is not None or note.facts is not None or note.parts:
        return note
    try:
        text = plain_text(note.text, f"note {note.id}")
    except ShallowcodeError as error:
        return replace(note, text="", error=str(error))
    return note if text == note.text else replace(note, text=text, assembled=True, title_end=None)


def plain_text(text: str, source: str) -> str:
    """Text without markup comes back unchanged. The parsers are imported only when they are needed."""
    if len(text) > MOST_RECORD_CHARACTERS:
        raise ShallowcodeError(f"{source}: above the limit of {MOST_RECORD_CHARACTERS:,} characters with its markup")
    if "_x0" in text:
        text = _EXCEL_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    if "\\" in text:
        if _HL7_BREAK.search(text) or "{\\E\\rtf" in text:
            text = without_hl7_escapes(text)
        if "{\\\\rtf" in text:  # As it stood in a string of JSON.
            text = re.sub(r"\\([\\nr])", lambda escape: _CONTROLS.get(escape[1], escape[1]), text)
        if _RTF.search(text):
            from shallowcode.notes.markup.rtf import rtf_text

            return rtf_text(text, source)
        text = _without_backslashes(text)
    check_tags(text.count("&"), source)
    if "&" in text and not _HTML.search(text):  # HTML that was escaped once more is HTML after this.
        text = _ENTITY.sub(_character, text)
    if "<" in text and _HTML.search(text):
        from shallowcode.notes.markup.html import html_text

        text = html_text(text, source)
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    """Only whole names count, or "D&C;" and "heat&notes;" would change."""
    character = html.unescape(entity[0])
    return character.replace("\xa0", " ") if len(character) == 1 else entity[0]


def without_hl7_escapes(text: str) -> str:
    """HL7 v2, section 2.7. python-hl7's own function drops all that follows a lone backslash, and logs the text."""

    def character(escape: re.Match[str]) -> str:
        name = escape[1]
        return _HL7_CHARACTERS.get(name) or bytes.fromhex(name[1:]).decode("utf-8", "windows-1252")

    parts = re.split(r"\\E\\", text)  # First, so that an escaped backslash opens no other escape.
    return "\\".join(_HL7_CHARACTER.sub(character, _HL7_STYLE.sub("", _HL7_BREAK.sub("\n", part))) for part in parts)


def _without_backslashes(text: str) -> str:
    """Where `\\n` stands for the note's line breaks, and not for a slip such as "c\\o" or a path."""
    breaks = text.count("\\n") + text.count("\\r") - len(_SLIP.findall(text))
    others = _BACKSLASH.sub("", text).count("\\")
    if breaks <= max(others, text.strip().count("\n")):
        return text
    plain = _BACKSLASH.sub(
        lambda escape: chr(int(escape[2], 16)) if escape[2] else _CONTROLS.get(escape[1], escape[1]), text
    )
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
