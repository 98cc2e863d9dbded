"""The merchant's own file again, with only the edited cells changed."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from annotations.feeds.columns import PRODUCT_COLUMNS
from annotations.feeds.errors import FeedError
from annotations.feeds.options import ReadOptions
from annotations.feeds.tables import Table, open_table
from annotations.feeds.workbooks import unpacked_workbook
from annotations.feeds.writing.delimited import edit_delimited
from annotations.feeds.writing.edits import Edit, RowEditor, Target
from annotations.feeds.writing.workbook import edit_workbook
from annotations.feeds.writing.xml_items import edit_xml

WRITABLE = ("csv", "tsv", "xml", "xlsx")

_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def write_own_file(path: Path, options: ReadOptions, edits: Iterable[Edit], target: Target, out: IO[bytes]) -> None:
    """`edits` come in the order of their lines. A file that came gzipped or zipped is written unpacked."""
    with open_table(path, PRODUCT_COLUMNS, required=["title"], options=options) as table:
        if table.format not in WRITABLE:
            raise FeedError(f"{table.format.upper()} files cannot be written back. Upload a CSV, XLSX or XML file.")
        if table.format == "xlsx":
            with unpacked_workbook(table.source) as (workbook, _):
                edit_workbook(workbook, table, RowEditor(table, edits, target), out)
            return
        with table.source.text(table.encoding) as text:
            if table.format == "xml":
                _encode(edit_xml(text, table, edits, target), table, out)
            else:
                _encode(edit_delimited(text, table, RowEditor(table, edits, target)), table, out)


def _encode(pieces: Iterator[str], table: Table, out: IO[bytes]) -> None:
    """In the file's own encoding, or as UTF-8 where that has no letter for something in a new title."""
    encoding = codecs.lookup(table.encoding).name
    if encoding == "utf-16":  # Python would write the machine's byte order
        with table.source.bytes() as stream:
            out.write(mark := stream.read(2))
        encoding = _BYTE_ORDERS[mark]
    if encoding.startswith("utf") or table.format == "xml":
        out.writelines(codecs.iterencode(pieces, encoding, "xmlcharrefreplace"))
        return
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as text:
        text.writelines(pieces)
        text.seek(0)
        try:
            out.writelines(codecs.iterencode(text, encoding))
        except UnicodeEncodeError:
            out.seek(0)
            out.truncate()
            text.seek(0)
            out.writelines(codecs.iterencode(text, "utf-8-sig"))
