"""HTML and CDA's narrative, as a reader sees them. lxml parses; this decides what shows, and on which line."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lxml import etree

from shallowcode.errors import ShallowcodeError
from shallowcode.notes.markup.page import BULLET, TICKED, UNTICKED, Page, check_tags
from shallowcode.notes.markup.symbols import as_shown

_HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "footnote", "form", "header", "hr", "item", "legend", "li", "list"),
    *("main", "nav", "ol", "p", "paragraph", "pre", "section", "summary", "table", "textarea", "ul"),
}
_UNSEEN = frozenset(("script", "style", "title", "template", "noscript", "svg", "xml", "s", "strike", "del"))
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all|line-through", re.IGNORECASE)
_BLOCK_STYLE = re.compile(r"display\s*:\s*block", re.IGNORECASE)
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre", re.IGNORECASE)
_FONT = re.compile(r"""font-family\s*:[\s'"]*([\w ]+)""", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\w*\.([\w-]+)")
_BLANKS = re.compile(r"[ \t\r\n\f]+")
_LAYOUT_TAG = re.compile(r"<(?:p|br|div|tr|li|h\d)\b", re.IGNORECASE)
# Programs break their markup's lines at a tag or indent the next, so this is a break that the note's writer typed.
_TYPED_BREAK = re.compile(r"[^>\s][ \t]{0,9}[\r\n]{1,9}[^\s<]")
# As in "<normal, and anaemic", which a parser would take for a tag and drop.
_LESS_THAN = re.compile(r"<(?=[A-Za-z])(?![\w:-]++(?:\s*+/?>|\s++[\w:-]++\s*+=|[\s/][^<>]{0,200}>))")
# Past this, libxml2 takes time that grows with the square of the depth.
_DEEPEST = 2000
_FED_BYTES = 1 << 16


def html_text(markup: str, source: str) -> str:
    check_tags(markup.count("<"), source)
    reader = _Reader(source, keeps_lines=_is_laid_out_by_hand(markup))
    parser = etree.HTMLParser(target=reader, encoding="utf-8", huge_tree=True)
    data = _LESS_THAN.sub("&lt;", markup).encode(errors="replace")
    for start in range(0, len(data), _FED_BYTES):  # In pieces, so that a refusal stops the parser.
        parser.feed(data[start : start + _FED_BYTES])
    if data:
        parser.close()
    if not (text := reader.text()) and "<img" in markup.lower():
        raise ShallowcodeError(f"{source}: holds pictures and no text, as a scan does; run OCR on it first")
    return text


def _is_laid_out_by_hand(markup: str) -> bool:
    """Whether this is a plain note with a few tags added, whose line breaks must therefore be kept."""
    tags = sum(1 for _ in _LAYOUT_TAG.finditer(markup))
    is_whole_page = re.search("<head|<!doctype", markup, re.IGNORECASE) is not None
    return not tags or (not is_whole_page and sum(1 for _ in _TYPED_BREAK.finditer(markup)) > tags)


def narrative_text(element: Any, source: str) -> str:
    """Of an XML element, such as the `text` of a CDA section. Many systems paste a plain note into one."""
    reader = _Reader(source, keeps_lines=False)
    for event, node in etree.iterwalk(element, events=("start", "end")):
        tag = etree.QName(node).localname
        if event == "start":
            reader.start(tag, node.attrib)
            text = node.text or ""
        else:
            reader.end(tag)
            text = "" if node is element else node.tail or ""
        reader.data(text, is_typed=_TYPED_BREAK.search(text) is not None)
    return reader.text()


class _Element(NamedTuple):
    """What an open element means for the text inside it."""

    tag: str
    shows: bool
    keeps_lines: bool
    font: str = ""
    is_block: bool = False
    rows: int = 1
    columns: int = 1


class _Reader:
    """A target for lxml's parser, which calls it for each tag and stretch of text."""

    def __init__(self, source: str, *, keeps_lines: bool) -> None:
        self._source, self._page = source, Page(source)
        self._style_sheet: list[str] = []
        self._unseen_classes: set[str] = set()
        self._open = [_Element("", shows=True, keeps_lines=keeps_lines)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _DEEPEST:
            raise ShallowcodeError(f"{self._source}: its markup is nested past the limit of {_DEEPEST:,}")
        self._open.append(element := self._element(tag, attributes))
        if not element.shows:
            return
        if element.is_block:
            self._page.end_line()
        if tag == "br":
            self._page.write("\n")
        elif tag in ("li", "item"):
            self._page.write(BULLET)
        elif tag == "table":
            self._page.open_table()
        elif tag == "tr":
            self._page.open_row()
        elif tag in ("td", "th"):
            self._page.open_cell()
        elif tag == "input":
            self._page.write(_answer(attributes))

    def _element(self, tag: str, attributes: Mapping[str, str]) -> _Element:
        outer = self._open[-1]
        shows = outer.shows and tag not in _UNSEEN and (tag != "option" or "selected" in attributes)
        element = _Element(tag, shows, outer.keeps_lines or tag in ("pre", "textarea"), outer.font, tag in _BLOCKS)
        if not (attributes and shows):
            return element
        style = attributes.get("style", "")
        return element._replace(
            shows=not self._is_hidden(attributes),
            keeps_lines=element.keeps_lines or bool(_KEEPS_LINES.search(style)),
            font=font[1] if (font := _FONT.search(style)) else attributes.get("face", outer.font),
            is_block=element.is_block or bool(_BLOCK_STYLE.search(style)),
            rows=_span(attributes.get("rowspan", "")),
            columns=_span(attributes.get("colspan", "")),
        )

    def _is_hidden(self, attributes: Mapping[str, str]) -> bool:
        return bool(
            "hidden" in attributes
            or attributes.get("revised") == "delete"
            or "strike" in attributes.get("styleCode", "").lower()
            or _UNSEEN_STYLE.search(attributes.get("style", ""))
            or self._unseen_classes.intersection(attributes.get("class", "").split())
        )

    def end(self, _tag: str) -> None:
        element = self._open.pop()
        if element.tag == "style":
            self._unseen_classes.update(_hiding_classes("".join(self._style_sheet)))
            self._style_sheet.clear()
        if not element.shows:
            return
        if element.tag == "tr":
            self._page.close_row()
        elif element.tag in ("td", "th"):
            self._page.close_cell(rows=element.rows, columns=element.columns)
        elif element.tag in _HEADINGS:
            self._page.end_heading()
        elif element.is_block:
            self._page.end_line()

    def data(self, text: str, *, is_typed: bool = False) -> None:
        element = self._open[-1]
        if element.tag == "style":
            self._style_sheet.append(text)
        if not element.shows:
            return
        text = as_shown(text, element.font) if element.font else text
        if element.keeps_lines or is_typed:
            self._page.write(text)
            return
        text = _BLANKS.sub(" ", text)
        if text.startswith(" "):
            self._page.space()
        self._page.write(text.strip(" "))
        if text.endswith(" "):
            self._page.space()

    def close(self) -> None:
        """lxml calls this even after a refusal."""

    def text(self) -> str:
        while len(self._open) > 1:
            self.end("")
        return self._page.text()


def _hiding_classes(style_sheet: str) -> Iterator[str]:
    """Those that hide their text wherever they stand. A rule for printing, or for `.menu .item`, does not."""
    depth = 0
    for rule in style_sheet.replace("<!--", "").split("}"):
        selectors, _, declarations = rule.partition("{")
        opened = rule.count("{")
        if not depth and opened == 1 and _UNSEEN_STYLE.search(declarations):
            names = (_CLASS_SELECTOR.fullmatch(name.strip()) for name in selectors.rpartition("*/")[2].split(","))
            yield from (name[1] for name in names if name)
        depth = max(0, depth + opened - 1)


def _span(attribute: str) -> int:
    return int(attribute) if re.fullmatch("[1-9][0-9]{0,3}", attribute) else 1


def _answer(attributes: Mapping[str, str]) -> str:
    """What a form's field shows."""
    kind = attributes.get("type", "text").lower()
    if kind in ("checkbox", "radio"):
        return f"{TICKED if 'checked' in attributes else UNTICKED} "
    return attributes.get("value", "") if kind == "text" else ""
