"""Edits cells inside an XLSX file's own XML, so that its types, styles, formulas and other sheets stay."""

import io
import posixpath
import re
import shutil
import zipfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from annotations.feeds.errors import FeedError
from annotations.feeds.tables import Table
from annotations.feeds.writing.edits import RowEditor

_BLOCK = 256 * 1024
_ROW = re.compile(r"<(?P<ns>(?:\w+:)?)row\b(?P<attributes>[^>]*?)(?:/>|>(?P<cells>.*?)</(?P=ns)row>)", re.DOTALL)
_CELL = re.compile(r"<(?:\w+:)?c\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?c>)", re.DOTALL)
_PLACE = re.compile(r"""\br=["'](\w+)""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_FORMULA = re.compile(r"<(?:\w+:)?f\b([^>]*?)(?:/>|>.*?</(?:\w+:)?f>)", re.DOTALL)
_SHARED = re.compile(r"""\bsi=["'](\d+)""")
_TAG = re.compile(r"<[^>]*>")
_ESCAPE_LIKE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
# These say how wide the sheet is, and where its formulas are. Each is optional, and wrong after an edit.
_EXTENT = re.compile(r"""<(?:\w+:)?dimension\b[^>]*/>|\sspans=["'][^"']*["']""")
_CHAIN = re.compile(rb"<[^<>]*calcChain[^<>]*/>")


def edit_workbook(path: Path, table: Table, editor: RowEditor, out: IO[bytes]) -> None:
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        sheet = _part(book, table.sheet)
        for entry in book.infolist():
            name = entry.filename
            if name.endswith("calcChain.xml"):
                continue
            with book.open(entry) as old, copy.open(name, "w", force_zip64=entry.file_size > 2**30) as new:
                if name == sheet:
                    pieces = _Sheet(book, table, editor).edited(io.TextIOWrapper(old, "utf-8", newline=""))
                    new.writelines(piece.encode() for piece in pieces)
                elif name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
                    new.write(_CHAIN.sub(b"", old.read()))
                else:
                    shutil.copyfileobj(old, new)
    editor.finish()


def _part(book: zipfile.ZipFile, sheet: str) -> str:
    try:
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        attributes = next(each.attrib for each in sheets if each.get("name") == sheet)
        link = next(value for name, value in attributes.items() if name.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    except (KeyError, StopIteration, ElementTree.ParseError):
        raise FeedError("The workbook cannot be written to. Save it as XLSX in Excel, and upload it again.") from None
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


class _Sheet:
    def __init__(self, book: zipfile.ZipFile, table: Table, editor: RowEditor) -> None:
        self._book, self._table, self._editor = book, table, editor
        self._changes = ((line, found) for line, cells in table if (found := editor.changes(line, cells)))
        self._next = next(self._changes, None)
        self._line = self._margin = 0
        self._orphaned: set[str] = set()  # shared formulas whose defining cell was written over

    def edited(self, text: IO[str]) -> Iterator[str]:
        rest = ""
        while block := text.read(_BLOCK):
            rest += block
            if end := max(rest.rfind("</row>"), rest.rfind(":row>"), 0):
                end = rest.index(">", end) + 1
                rows = _ROW.sub(self._row, rest[:end])
                yield _EXTENT.sub("", rows) if self._editor.added else rows
                rest = rest[end:]
        yield rest

    def _row(self, row: re.Match[str]) -> str:
        place = _PLACE.search(row["attributes"])
        self._line = int(place[1]) if place else self._line + 1
        changes: dict[int, str] = {}
        if self._line == self._table.header_line:
            self._margin, changes = self._find_margin(_cells(row["cells"])), self._editor.added
        elif self._next and self._next[0] == self._line:
            changes, self._next = self._next[1], next(self._changes, None)
        if not changes and not self._orphaned:
            return row[0]
        ns, cells = row["ns"], _cells(row["cells"] or "")
        spelled = {column: self._placed(cell, column) for column, cell in cells.items()}
        for position, text in changes.items():
            column = position + self._margin
            style = _STYLE.search(cells[column][1]) if column in cells else None
            if column in cells and (formula := _FORMULA.search(cells[column][0])) and "ref=" in formula[1]:
                self._orphaned.update(_SHARED.findall(formula[1]))
            opening = f'<{ns}c r="{xl_col_to_name(column)}{self._line}"{style[0] if style else ""}'
            value = f"<{ns}is><{ns}t>{escape(_ESCAPE_LIKE.sub('_x005F_', text))}</{ns}t></{ns}is>"
            spelled[column] = f'{opening} t="inlineStr">{value}</{ns}c>' if text else f"{opening}/>"
        content = "".join(spelled[column] for column in sorted(spelled))
        if self._orphaned:  # their other cells keep their last value
            content = _FORMULA.sub(lambda f: "" if self._orphaned & set(_SHARED.findall(f[1])) else f[0], content)
        return f"<{ns}row{row['attributes']}>{content}</{ns}row>"

    def _placed(self, cell: re.Match[str], column: int) -> str:
        """A cell that takes its place from its neighbour could be moved by an edit."""
        if "r=" in cell[1]:
            return cell[0]
        at = cell.start(1) - cell.start()
        return f'{cell[0][:at]} r="{xl_col_to_name(column)}{self._line}"{cell[0][at:]}'

    def _find_margin(self, header: dict[int, re.Match[str]]) -> int:
        """How many empty columns the reader left out on the left."""
        named = (at for at, name in enumerate(self._table.headers) if name != f"Column {at + 1}")
        return next(column for column, cell in header.items() if self._text(cell).strip()) - next(named)

    def _text(self, cell: re.Match[str]) -> str:
        value = _TAG.sub("", _FORMULA.sub("", cell[2] or ""))
        if not value or not re.search(r"""\bt=["']s["']""", cell[1]):
            return value
        part = next(name for name in self._book.namelist() if name.lower().endswith("sharedstrings.xml"))
        with self._book.open(part) as strings:
            found = (each for _, each in ElementTree.iterparse(strings) if each.tag.endswith("}si"))
            return "".join(next(islice(found, int(value), None)).itertext())


def _cells(content: str) -> dict[int, re.Match[str]]:
    cells, column = {}, -1
    for cell in _CELL.finditer(content):
        place = _PLACE.search(cell[1])
        column = _column(place[1].rstrip("0123456789")) if place else column + 1
        cells[column] = cell
    return cells


@cache
def _column(letters: str) -> int:
    return int(xl_cell_to_rowcol(f"{letters}1")[1])
