"""Small files, built in memory."""

import io
import struct
import zipfile
from xml.sax.saxutils import escape

import xlsxwriter
from PIL import Image


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx_of(**sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "strings_to_urls": False}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return buffer.getvalue()


def ods_of(rows, repeat=1):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="{}"><text:p>{}</text:p>'
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeat}">'
        + "".join(cell.format(repeat, escape(text)) + "</table:table-cell>" for text in row)
        + "</table:table-row>"
        for row in rows
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet1">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zip_of({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def image_of(colour="red", kind="PNG", size=(40, 30), mode="RGB", **options):
    Image.new(mode, size, colour).save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def xls_of(rows):
    """One BIFF8 sheet of text cells, in the smallest compound file that can hold it."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    cells = b"".join(
        record(0x204, struct.pack("<HHHHB", line, column, 0, len(text), 1) + text.encode("utf-16-le"))
        for line, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    )
    sheet_at = 42  # the length of the three records before it
    book = begin(5) + record(0x85, struct.pack("<IHBB", sheet_at, 0, 6, 0) + b"Sheet1") + record(0xA)
    stream = (book + begin(0x10) + cells + record(0xA)).ljust(4096, b"\0")

    end = -2
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    chains = struct.pack("<10i", -3, end, *range(3, 10), end)

    def entry(name, kind, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3i36xiQ", name, len(name), kind, 1, -1, -1, child, start, size)

    directory = entry("Root Entry", 5, 1, end, 0) + entry("Workbook", 2, -1, 2, len(stream))
    return header.ljust(512, b"\xff") + chains.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream
