"""Prints a workbook's sheet as lines of JSON: the sheet names, the sheet's height, then lists of rows.

This runs as a process of its own under a memory cap. calamine lays a sheet out as one dense block, so a 2 kB file
with a cell in its far corner asks for hundreds of gigabytes, and Rust aborts the process when that fails.
"""

import datetime
import sys
from decimal import Decimal
from itertools import islice

import orjson
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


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


def _print(value: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def main(path: str, position: int, memory: int) -> None:
    if sys.platform == "linux":
        import resource

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (memory if hard < 0 else min(memory, hard), hard))
    with open(path, "rb") as file:  # noqa: PTH123
        workbook = CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]
    _print(names)
    sheet = workbook.get_sheet_by_name(names[position])
    _print(sheet.end[0] + 1 if sheet.end else 0)
    rows = sheet.iter_rows() if sheet.end else iter(())
    while chunk := [[cell_text(cell) for cell in row] for row in islice(rows, 200)]:
        _print(chunk)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
