"""Writes a table, a batch of rows at a time, as CSV, JSON, JSONL or XLSX."""

import codecs
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

FORMULA_STARTS = frozenset("=+-@\t\r")


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    batches: Iterable[Sequence[tuple]]


def as_csv(table: Table) -> Iterator[bytes]:
    """Excel needs the byte order mark to read accents, and the apostrophe to take `=1+1` as text."""
    yield codecs.BOM_UTF8 + ",".join(table.columns).encode() + b"\r\n"
    for rows in filter(None, table.batches):
        # Most cells repeat, so each distinct one is spelled once, which is quicker than the csv module.
        columns = [
            map({value: _cell(value) for value in set(column)}.__getitem__, column)
            for column in zip(*rows, strict=True)
        ]
        yield "\r\n".join([*map(",".join, zip(*columns, strict=True)), ""]).encode()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    text = "'" + value if value[:1] in FORMULA_STARTS else value
    needs_quotes = "," in text or '"' in text or "\n" in text or "\r" in text
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


def without_apostrophe(cell: str) -> str:
    """The text that a CSV cell stands for."""
    return cell[1:] if cell[:1] == "'" and cell[1:2] in FORMULA_STARTS else cell


def as_jsonl(table: Table) -> Iterator[bytes]:
    for rows in filter(None, table.batches):
        yield b"\n".join([orjson.dumps(dict(zip(table.columns, row, strict=True))) for row in rows]) + b"\n"


def as_json(table: Table) -> Iterator[bytes]:
    yield b"["
    for number, lines in enumerate(as_jsonl(table)):
        yield (b",\n" if number else b"") + lines[:-1].replace(b"\n", b",\n")
    yield b"]\n"


def as_xlsx(table: Table) -> Iterator[bytes]:
    from xlsxwriter import Workbook

    with tempfile.TemporaryFile() as file:
        with Workbook(file, {"constant_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(table.columns) - 1, 16)
            for line, row in enumerate((row for rows in table.batches for row in rows), 1):
                for column, value in enumerate(row):
                    _write_cell(sheet, line, column, value)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


def _write_cell(sheet: Any, line: int, column: int, value: object) -> None:
    if value is None or value == "":
        return
    if not isinstance(value, str):
        sheet.write(line, column, value)
    elif value.startswith("<r>"):  # XlsxWriter would copy this into the file as markup; in pieces it is escaped
        sheet.write_rich_string(line, column, "<", "r", value[2:])
    else:
        sheet.write_string(line, column, value)
