"""Flat records from RSS, Atom and plain XML product lists, streamed."""

import html
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from annotations.feeds import limits
from annotations.feeds.errors import FeedError
from annotations.feeds.json_records import Record

_ITEMS = {"item", "entry", "product", "offer", "row"}
_PROSE = {"title", "description", "summary"}  # markup inside these is their text, not more fields
_BLOCK = 64 * 1024


class _Items:
    """Collects each item's elements by their paths, as in `shipping.price`. `g:title` outranks `title`."""

    def __init__(self) -> None:
        self.done: list[Record] = []
        self._depth = self._line = 0
        self._in_prose = 0
        self._path: list[str] = []  # of the open elements inside an item, the item itself first
        self._text: list[str] = []
        self._plain: dict[str, list[str]] = {}
        self._prefixed: dict[str, list[str]] = {}

        # Namespaces are not resolved, so a feed that forgot to declare `g:` still reads.
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = self._refuse_entity
        # With a DTD assumed, HTML's entities such as &nbsp; are reported and not an error. None is ever loaded.
        parser.UseForeignDTD(True)
        parser.SkippedEntityHandler = lambda name, _: self._text.append(html.unescape(f"&{name};"))

    def _refuse_entity(self, *declaration: object) -> None:
        raise FeedError("The XML declares entities, which can expand without limit. Export it without a DOCTYPE.")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.MAX_NESTING:
            raise FeedError(f"The XML is nested more than {limits.MAX_NESTING} levels deep.")
        name, path = tag.rpartition(":")[2], self._path
        if not path:
            if name.lower() in _ITEMS:
                path.append("")
                self._line, self._prefixed = self.parser.CurrentLineNumber, {}
                self._plain = {key: [text] for key, text in attributes.items()}
        elif self._in_prose or path[-1] in _PROSE:
            self._in_prose += 1
            self._text.append(" ")
            return
        else:
            path.append((f"{path[-1]}.{name}" if path[-1] else name)[: limits.MAX_HEADER_CHARS])
        self._text.clear()
        if attributes and len(path) > 1:
            self._text.append(attributes.get("href") or attributes.get("url", ""))

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if self._in_prose:
            self._in_prose -= 1
            return
        if len(self._path) > 1:
            name = self._path.pop()
            if text := "".join(self._text).strip():
                fields = self._prefixed if ":" in tag else self._plain
                fields.setdefault(name, []).append(text)
        elif self._path:
            self._path.pop()
            fields = self._plain | self._prefixed
            self.done.append((self._line, {name: ", ".join(texts) for name, texts in fields.items()}))
        self._text.clear()


def xml_records(text: IO[str]) -> Iterator[Record]:
    items = _Items()
    opening = text.read(_BLOCK)
    # Scripts often print an empty line before the declaration, which XML forbids.
    blank_lines = opening.count("\n", 0, opening.find("<"))
    block, since_item = opening.lstrip("\ufeff \t\r\n"), 0
    while True:
        try:
            items.parser.Parse(block, not block)
        except expat.ExpatError as error:
            fault = expat.ErrorString(error.code)
            raise FeedError(f"Line {error.lineno + blank_lines:,} is not valid XML: {fault}.") from None
        since_item = 0 if items.done else since_item + len(block)
        if since_item > limits.MAX_ROW_CHARS:
            raise FeedError(f"The XML has no item, or one longer than {limits.MAX_ROW_CHARS:,} characters.")
        yield from ((line + blank_lines, record) for line, record in items.done)
        items.done.clear()
        if not block:
            return
        block = text.read(_BLOCK)
