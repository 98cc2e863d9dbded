"""Edits a CSV or TSV file as text, so that every other cell keeps its quotes, padding and line ends."""

import re
from collections import deque
from collections.abc import Iterator
from typing import IO

from annotations.feeds.delimited import ONE_COLUMN, delimited_rows
from annotations.feeds.errors import FeedError
from annotations.feeds.tables import Table
from annotations.feeds.writing.edits import RowEditor


def edit_delimited(text: IO[str], table: Table, editor: RowEditor) -> Iterator[str]:
    delimiter, mark = table.delimiter, re.escape(table.delimiter)
    if editor.added and delimiter == ONE_COLUMN:
        raise FeedError("The file is a bare list of titles, so no column can be added. Upload one with ids.")
    spelled_cell = re.compile(rf'{mark}( *+"[^"]*+(?:""[^"]*+)*+" *+(?={mark}|\Z)|[^{mark}]*+)')
    for line, cells, raw in _spelled_rows(text, delimiter):
        changes = editor.added if line == table.header_line else editor.changes(line, cells)
        widens = editor.added and line >= table.header_line and len(cells) == editor.width
        if not changes and not widens:
            yield raw
            continue
        body = raw.rstrip("\r\n")
        spelled = spelled_cell.findall(delimiter + body) if '"' in body else body.split(delimiter)
        if len(spelled) != len(cells):
            raise FeedError(f"Line {line:,} has a stray quote, so its cells cannot be told apart. Mend it.")
        spelled += [""] * (editor.width + len(editor.added) - len(spelled))
        for at, value in changes.items():
            # Merchant Center wants this cell's own quotes as they are, which only a tab-separated file allows.
            bare = at == editor.structured and delimiter == "\t"
            spelled[at] = value if bare else _spell(value, delimiter, quoted=spelled[at].lstrip().startswith('"'))
        yield delimiter.join(spelled) + raw[len(body) :]
    editor.finish()


def _spell(value: str, delimiter: str, *, quoted: bool) -> str:
    needed = value.startswith('"') if delimiter == "\t" else '"' in value or delimiter in value
    return '"' + value.replace('"', '""') + '"' if quoted or needed else value


def _spelled_rows(text: IO[str], delimiter: str) -> Iterator[tuple[int, list[str], str]]:
    """Each row as the reader sees it, and as it stands in the file: its lines up to where the next row starts."""
    read: deque[str] = deque()

    def lines() -> Iterator[str]:
        for line in text:
            read.append(line)
            yield line.replace("\0", "")

    rows = delimited_rows(lines(), delimiter)
    start, cells = next(rows)
    for following, following_cells in rows:
        raw = read.popleft() if following == start + 1 else "".join([read.popleft() for _ in range(following - start)])
        yield start, cells, raw
        start, cells = following, following_cells
    yield start, cells, "".join(read)
