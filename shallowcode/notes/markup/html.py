"""HTML and CDA's narrative, as a reader sees them. lxml parses; this decides what shows, and on which line."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from shallowcode.errors import ShallowcodeError
from shallowcode.notes.markup.page import BULLET, TICKED, UNTICKED, Page

_BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "item",
        "legend",
        "li",
        "list",
        "main",
        "ol",
        "p",
        "paragraph",
        "pre",
        "section",
        "table",
        "textarea",
        "ul",
    ]
)
_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_UNSEEN = frozenset(("script", "style", "title", "template", "noscript", "svg", "xml", "s", "strike", "del"))
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all|line-through", re.IGNORECASE)
_UNSEEN_CLASS = re.compile(r"\.([\w-]{1,60})\s{0,9}\{([^{}]{0,500})\}")
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
_BLANKS = re.compile(r"[ \t\r\n\f]+")
# Past this, libxml2 takes time that grows with the square of the depth.
_DEEPEST = 2000


def html_text(markup: str, source: str) -> str:
    """Without blocks or `<br>`, as in a plain note with some bold words, the text's own line breaks count."""
    has_layout = re.search(r"<(?:p|br|div|tr|li|h\d)\b", markup, re.IGNORECASE) is not None
    reader = _Reader(source, keeps_lines=not has_layout)
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)
    data = markup.encode(errors="replace")
    for start in range(0, len(data), 1 << 16):  # In pieces, so that a refusal stops the parser.
        parser.feed(data[start : start + (1 << 16)])
    if data:
        parser.close()
    return reader.text()


def narrative_text(element: Any, source: str) -> str:
    """Of an XML element, such as the `text` of a CDA section."""
    reader = _Reader(source, keeps_lines=False)
    for event, node in etree.iterwalk(element, events=("start", "end")):
        tag = etree.QName(node).localname
        if event == "start":
            reader.start(tag, node.attrib)
            reader.data(node.text or "")
        else:
            reader.end(tag)
            reader.data("" if node is element else node.tail or "")
    return reader.text()


class _Reader:
    """A target for lxml's parser, which calls it for each tag and stretch of text."""

    def __init__(self, source: str, *, keeps_lines: bool) -> None:
        self._source, self._page = source, Page(source)
        self._unseen_classes: set[str] = set()
        self._open = [("", True, keeps_lines)]  # Each open element's tag, whether it shows, and keeps its lines.

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _DEEPEST:
            raise ShallowcodeError(f"{self._source}: its markup is nested past the limit of {_DEEPEST:,}")
        _, shows, keeps_lines = self._open[-1]
        shows = shows and self._shows(tag, attributes)
        keeps_lines = (
            keeps_lines or tag in ("pre", "textarea") or bool(_KEEPS_LINES.search(attributes.get("style", "")))
        )
        self._open.append((tag, shows, keeps_lines))
        if not shows:
            return
        if tag in _BLOCKS:
            self._page.end_line()
        if tag == "br":
            self._page.write("\n")
        elif tag in ("li", "item"):
            self._page.write(BULLET)
        elif tag == "tr":
            self._page.open_row()
        elif tag in ("td", "th"):
            self._page.open_cell()
        elif tag == "input":
            self._page.write(_answer(attributes))

    def _shows(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if not attributes:
            return tag not in _UNSEEN and tag != "option"
        return not (
            tag in _UNSEEN
            or (tag == "option" and "selected" not in attributes)
            or "hidden" in attributes
            or attributes.get("revised") == "delete"
            or _UNSEEN_STYLE.search(attributes.get("style", ""))
            or self._unseen_classes.intersection(attributes.get("class", "").split())
        )

    def end(self, _tag: str) -> None:
        tag, shows, _ = self._open.pop()
        if not shows:
            return
        if tag == "tr":
            self._page.close_row()
        elif tag in ("td", "th"):
            self._page.close_cell()
        elif tag in _HEADINGS:
            self._page.end_heading()
        elif tag in _BLOCKS:
            self._page.end_line()

    def data(self, text: str) -> None:
        tag, shows, keeps_lines = self._open[-1]
        if tag == "style":
            self._unseen_classes |= {name for name, rule in _UNSEEN_CLASS.findall(text) if _UNSEEN_STYLE.search(rule)}
        if not shows:
            return
        text = text.replace("\xa0", " ") if keeps_lines else _BLANKS.sub(" ", text)
        if keeps_lines:
            self._page.write(text)
            return
        if text.startswith(" "):
            self._page.space()
        self._page.write(text.strip(" ").replace("\xa0", " "))
        if text.endswith(" "):
            self._page.space()

    def close(self) -> None:
        """lxml calls this even after a refusal."""

    def text(self) -> str:
        while len(self._open) > 1:
            self.end("")
        return self._page.text()


def _answer(attributes: Mapping[str, str]) -> str:
    """What a form's field shows."""
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return f"{TICKED if 'checked' in attributes else UNTICKED} "
    return attributes.get("value", "") if kind == "text" else ""
