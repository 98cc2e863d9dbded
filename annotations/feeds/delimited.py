"""Rows of CSV and TSV text. A stray quote spoils at most its own cell, never the rows after it."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import IO

from annotations.feeds import limits
from annotations.feeds.errors import FeedError

DELIMITERS = ",\t;|~"
ONE_COLUMN = "\x1f"  # a separator that text never holds

csv.field_size_limit(limits.MAX_ROW_CHARS)


def lines_of(text: IO[str]) -> Iterator[str]:
    limit = limits.MAX_ROW_CHARS
    for number, line in enumerate(iter(partial(text.readline, limit), ""), 1):
        if len(line) == limit:
            raise FeedError(f"Line {number:,} is longer than {limit:,} characters.")
        yield line.replace("\0", "") if "\0" in line else line


def delimited_rows(lines: Iterator[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    sep = re.escape(delimiter)
    padded_cell = re.compile(rf'("(?:[^"]|"")*+")(?: ++(?={sep}|[\r\n]|\Z))?')
    loose_cell = re.compile(rf'{sep}(?: *+"((?:[^"]|"")*+)"(?={sep}|\Z)|([^{sep}]*+))')
    again: deque[str] = deque()  # lines that a broken row took, to be read once more
    taken: list[str] = []  # the lines of the row being read
    number, reread = 1, 0

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, ""):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > limits.MAX_ROW_CHARS:
                raise csv.Error
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                if len(taken) > 1 and delimiter == "\t" and _are_rows(taken, len(cells)):
                    raise csv.Error
                yield number, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            tidied = padded_cell.sub(r"\1", row := "".join(taken))
            if tidied != row:
                taken[:] = io.StringIO(tidied, newline="")
            else:
                found = loose_cell.findall(delimiter + taken.pop(0).rstrip("\r\n"))
                yield number, [quoted.replace('""', '"') or bare for quoted, bare in found]
                number += 1
            reread += len(taken)
            if reread > 1_000_000 + 20 * number:
                raise FeedError(f"Too many quotes are never closed, from about line {number:,}.") from None
            again.extendleft(reversed(taken))
            taken.clear()


def _are_rows(lines: list[str], width: int) -> bool:
    """Whether a "quoted cell" is really whole rows between two stray quotes, as in `"Big` above `TV 55"`."""
    return width > 1 and all(line.count("\t") == width - 1 for line in lines if line.strip())
