"""Prints a workbook's sheet as lines of JSON: the sheet names, the sheet's height, then lists of rows.

This runs as a process of its own under caps on memory and time. calamine lays a sheet out as one dense block, so a
tiny file with a distant cell asks for gigabytes, and Rust aborts the process when that fails.
"""

import datetime
import posixpath
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from pathlib import Path

import orjson
from defusedxml import ElementTree
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_STYLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^<>]*? s="(\d+)"')


def cell_text(value: object) -> str:
    match value:
        case str():
            return value.replace("\0", "")
        case bool():
            return "true" if value else "false"
        case float():
            # Every number is stored as a float, GTINs too. Excel shows 15 digits of a fraction.
            return str(int(value)) if value.is_integer() else format(Decimal(f"{value:.15g}"), "f")
        case datetime.datetime():
            return value.isoformat(" ")
    return str(value)


def zero_padded_cells(path: str, sheet: str) -> Iterator[tuple[int, int, int]]:
    """Row, column and width of XLSX numbers in a format such as 00000. People see 00123 there, and calamine 123."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as book, suppress(KeyError):  # a part or a style that is not there pads nothing
        styles, workbook, links = (
            ElementTree.fromstring(book.read(f"xl/{name}"))
            for name in ("styles.xml", "workbook.xml", "_rels/workbook.xml.rels")
        )
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
        formats = [codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*")]
        widths = {b"%d" % style: len(code) for style, code in enumerate(formats) if set(code) == {"0"}}
        if not widths:
            return
        sheets = {each.get("name"): each.attrib for each in workbook.iterfind("{*}sheets/*")}
        link = {name.rpartition("}")[2]: value for name, value in sheets[sheet].items()}["id"]
        target = {each.get("Id"): each.get("Target", "") for each in links}[link]
        with book.open(posixpath.join("/xl", target).lstrip("/")) as part:
            rest = b""
            while block := part.read(2**20):
                whole, _, rest = (rest + block).rpartition(b"<")
                for letters, row, style in _STYLED_CELL.findall(whole):
                    if style in widths:
                        column = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
                        yield int(row) - 1, column - 1, widths[style]
                rest = b"<" + rest[:200]


def _print(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def _rows(path: str, sheet: CalamineSheet) -> Iterator[list[str]]:
    """From the sheet's first row, and from the first column that holds anything."""
    if not sheet.start:
        return
    padded = zero_padded_cells(path, sheet.name)
    pad = next(padded, None)
    for number, row in enumerate(sheet.iter_rows()):
        cells = [cell_text(cell) for cell in row]
        while pad and pad[0] <= number:
            if pad[0] == number and 0 <= (at := pad[1] - sheet.start[1]) < len(row) and isinstance(row[at], float):
                cells[at] = cells[at].zfill(pad[2])
            pad = next(padded, None)
        yield cells


def main(path: str, position: int, memory: int, seconds: int) -> None:
    if sys.platform == "linux":
        import resource

        for kind, cap in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_CORE, 0)):
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (cap if hard < 0 else min(cap, hard), hard))
    with Path(path).open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    _print(names)
    sheet = workbook.get_sheet_by_name(names[position])
    _print(sheet.end[0] + 1 if sheet.end else 0)
    rows = _rows(path, sheet)
    while chunk := list(islice(rows, 200)):
        _print(chunk)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
