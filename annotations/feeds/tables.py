"""One reader for every table: CSV, TSV, XLSX, XLS, ODS, JSON, JSON Lines and XML, plain, gzipped or zipped.

Name the fields that you want, with the usual headers of each, best first. Case, spacing and punctuation in headers
make no difference, and `options.mapping` overrides the names.

    COLUMNS = {"item": ["item", "pair"], "label": ["label", "vote"], "rater": ["rater"]}

    with open_table(path, COLUMNS, required=["item", "label"]) as table:
        for line, row in table.records():  # {"item": "7", "label": "good", "rater": ""}
            ...
        for problem in table.problems:  # rows that could not be read: warn, or call `refuse_problems`
            ...

`for line, cells in table` is the faster form. `cells` is stripped text, as long as `table.headers`, and
`table.index` holds the position of each field that has a column. JSON and XML have no header row, so there both
grow when a record brings a new key.

Whatever stands above the header is passed over, and so are empty rows. Totals, comments and repeated headers are
listed in `table.ignored`. Every fault of the file as a whole is a FeedError, also in the middle of the rows.
"""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

from annotations.feeds import limits
from annotations.feeds.delimited import DELIMITERS, ONE_COLUMN, delimited_rows, lines_of
from annotations.feeds.errors import ChoiceError, FeedError, MissingColumnError, Problem, quote
from annotations.feeds.headers import Wanted, unique_headers
from annotations.feeds.json_records import Record, is_json_lines, json_document, json_lines
from annotations.feeds.options import ReadOptions
from annotations.feeds.sources import Source
from annotations.feeds.workbooks import open_sheet, sheet_position, unpacked_workbook
from annotations.feeds.xml_records import xml_records

Row = tuple[int, list[str]]

_HEAD_ROWS = 100
_HEAD_CHARS = 128 * 1024
_SHEETS_TRIED = 20
_TOTALS = "(?:grand |sub-?)?total(?:s|e|es)?|sum|summe|gesamt|totaal|итого|合計|合计"
_NOT_DATA = re.compile(rf"#\s|(?:{_TOTALS})\s*(?:[:：(]|$)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2}")
_JSON = re.compile(r"""\{\s*(?:["}]|$)|\[\s*(?:[\[\]{"\d]|$)""")
_WEB_PAGE = re.compile(r"<(?:!doctype\s+)?html", re.IGNORECASE)
_BINARY = re.compile(r"[\0-\x08\x0e-\x19]")


class Table:
    """An open table. Its rows can be read once."""

    def __init__(self, source: Source, wanted: Wanted) -> None:
        self.source = source
        self.format = self.encoding = self.delimiter = self.sheet = ""
        self.sheets: list[str] = []
        self.headers: list[str] = []
        self.header_line = 0
        self.index: dict[str, int] = {}
        self.matches: dict[str, list[int]] = {}  # every column that bears one of a field's names, best first
        self.problems: list[Problem] = []
        self.ignored: list[Problem] = []
        self.progress: Callable[[], float] = source.progress
        self._wanted = wanted
        self._rows: Iterator[Row] = iter(())

    def __iter__(self) -> Iterator[Row]:
        headers, strip, line = self.headers, str.strip, 0
        header_row, problems, ignored = list(headers), self.problems, self.ignored
        try:
            for count, (line, raw) in enumerate(self._rows):
                if count == limits.MAX_ROWS:
                    raise FeedError(f"The file has more than {limits.MAX_ROWS:,} rows. Split it.")
                if len(problems) + len(ignored) > limits.MAX_UNREADABLE_ROWS:
                    example = (problems or ignored)[0]
                    raise FeedError(f"Over {limits.MAX_UNREADABLE_ROWS:,} rows cannot be read, as in {example}.")
                cells = list(map(strip, raw))
                if not (first := next(filter(None, cells), "")):
                    continue
                if _NOT_DATA.match(first) and (reason := self._not_data(first, cells)):
                    ignored.append(Problem(line, reason))
                    continue
                if cells == header_row:
                    ignored.append(Problem(line, "the header again"))
                    continue
                if len(cells) != (width := len(headers)):
                    if any(cells[width:]):
                        reason = f"{len(cells)} cells under {width} headers: a separator in a cell needs quotes"
                        problems.append(Problem(line, reason))
                        continue
                    cells = cells[:width] + [""] * (width - len(cells))
                yield line, cells
        except UnicodeError as error:
            raise _undecodable(self.encoding, f" after line {line:,}") from error

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row as its wanted fields, with "" for those that have no column."""
        blank = dict.fromkeys(self._wanted.names, "")
        for line, cells in self:
            yield line, blank | {field: cells[position] for field, position in self.index.items()}

    def refuse_problems(self) -> None:
        """For a file that is of use only whole. Call it once the rows are read."""
        if self.problems:
            raise FeedError(f"Line {self.problems[0].line:,} cannot be read: {self.problems[0].reason}.")

    def _not_data(self, first: str, cells: list[str]) -> str:
        """A product of the brand "Total" has words in a required column. A total has only numbers there."""
        label = cells.index(first)
        required = (self.index[field] for field in self._wanted.required or self.index)
        others = [cells[at] for at in required if label < at < len(cells)]
        if any(_WORD.search(cell) and not cell.startswith("#") for cell in others):
            return ""
        return "a comment" if first.startswith("#") else f"a total: {quote(first)}"

    def _match(self) -> None:
        if len(self.headers) > limits.MAX_COLUMNS:
            raise FeedError(f"The file has more than {limits.MAX_COLUMNS:,} columns.")
        self.matches.update(self._wanted.match(self.headers))
        self.index.update({field: positions[0] for field, positions in self.matches.items()})

    def _take_rows(self, rows: Iterator[Row]) -> None:
        head = _head(rows)
        if not any(cell.strip() for _, cells in head for cell in cells):
            self.headers = []
            return
        _, position = self._wanted.find_header([cells[: limits.MAX_COLUMNS] for _, cells in head])
        self.header_line, cells = head[position]
        self.headers = unique_headers(cells[: limits.MAX_COLUMNS + 1])
        self._rows = chain(head[position + 1 :], rows)

    def _take_records(self, records: Iterator[Record]) -> None:
        def rows() -> Iterator[Row]:
            known: dict[str, None] = {}
            for line, record in records:
                if not record.keys() <= known.keys():
                    known |= dict.fromkeys(record)
                    self.headers[:] = unique_headers(list(known)[: limits.MAX_COLUMNS + 1])
                    self._match()
                yield line, [record.get(key, "") for key in known]

        remaining = rows()
        self._rows = chain(_head(remaining), remaining)

    def _open_text(self, stack: ExitStack) -> None:
        with self.source.text(self.encoding, errors="replace") as text:
            opening = text.read(_HEAD_CHARS).lstrip("\ufeff")
        if len(opening) < _HEAD_CHARS and not opening.strip(f'{DELIMITERS}" \r\n'):
            raise FeedError("The file is empty.")
        if len(_BINARY.findall(opening)) > 2 + len(opening) // 50:
            raise FeedError("The file is not a table: it is no CSV, TSV, spreadsheet, JSON or XML file.")
        text = stack.enter_context(self.source.text(self.encoding))
        start = opening.lstrip()
        if _WEB_PAGE.match(start):
            raise FeedError("The file is a web page, not a table. If it came from a link, that may need a sign-in.")
        if start.startswith("<"):
            self.format = "xml"
            self._take_records(xml_records(text))
        elif not _JSON.match(start):
            self.delimiter = self._find_delimiter(opening)
            self.format = "tsv" if self.delimiter == "\t" else "csv"
            self._take_rows(delimited_rows(lines_of(text), self.delimiter))
        elif is_json_lines(start):
            self.format = "jsonl"
            self._take_records(json_lines(text, self.problems))
        else:
            self.format = "json"
            self._take_records(json_document(text, self._wanted.fits, self.problems))

    def _find_delimiter(self, opening: str) -> str:
        """The separator under which the header is best recognised. A header without one heads a list."""

        def score(delimiter: str) -> tuple[int, ...]:
            rows = islice(delimited_rows(io.StringIO(opening, newline=""), delimiter), _HEAD_ROWS)
            return self._wanted.find_header([cells[: limits.MAX_COLUMNS] for _, cells in rows] or [[""]])[0]

        return max([ONE_COLUMN, *(mark for mark in DELIMITERS if mark in opening)], key=score)

    def _open_workbook(self, stack: ExitStack, name: str) -> None:
        path, self.format = stack.enter_context(unpacked_workbook(self.source))

        def take(position: int) -> bool:
            opened.close()
            sheet = opened.enter_context(open_sheet(path, position))
            self.sheet, self.sheets, self.progress = sheet.name, sheet.names, sheet.progress
            self._take_rows(sheet.rows())
            return self._wanted.fits(self.headers)

        opened = stack.enter_context(ExitStack())
        if name:
            take(sheet_position(opened.enter_context(open_sheet(path, 0)).names, name))
        elif not take(0) and len(self.sheets) > 1:
            widths = [len(self.headers)]
            for position in range(1, min(len(self.sheets), _SHEETS_TRIED)):
                if take(position):
                    return
                widths.append(len(self.headers))
            take(widths.index(max(widths)))


def _head(rows: Iterator[Row]) -> list[Row]:
    """The first rows, or fewer where they are huge."""
    head, size = [], 0
    for line, cells in islice(rows, _HEAD_ROWS):
        head.append((line, cells))
        if (size := size + len(cells) + sum(map(len, cells))) > limits.MAX_ROW_CHARS:
            break
    return head


def _undecodable(encoding: str, where: str = "") -> ChoiceError:
    return ChoiceError(f"The file's text is not valid {encoding}{where}. Choose its encoding, or save it as UTF-8.")


@contextmanager
def open_table(
    path: Path | str,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Sequence[str] = (),
    options: ReadOptions | None = None,
) -> Iterator[Table]:
    options = options or ReadOptions()
    wanted = Wanted(columns, required, options.mapping)
    with ExitStack() as stack:
        table = Table(stack.enter_context(Source(Path(path))), wanted)
        if table.source.is_workbook:
            table._open_workbook(stack, options.sheet)
        else:
            table.encoding = options.encoding or table.source.encoding()
            try:
                table._open_text(stack)
            except UnicodeError as error:
                raise _undecodable(table.encoding) from error
        if not table.headers:
            raise FeedError("The file holds no rows.")
        table._match()
        if not wanted.fits(table.headers):
            raise MissingColumnError(
                wanted.complaint(table.headers),
                headers=table.headers,
                mapping={field: table.headers[position] for field, position in table.index.items()},
                sheets=table.sheets,
                sheet=table.sheet,
            )
        yield table
