"""Google Ads product reports as they are downloaded, added up by product, country and currency."""

import re
from array import array
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from annotations.feeds.amounts import read_amount
from annotations.feeds.errors import FeedError, MissingColumnError, listing, quote
from annotations.feeds.headers import header_key
from annotations.feeds.options import ReadOptions
from annotations.feeds.tables import Table, open_table

FIGURES = ("impressions", "clicks", "cost", "conversions", "buyers")
COLUMNS = {
    "id": ("item id", "product item id", "offer id", "product id", "id", "sku", "artikel-id"),
    "impressions": ("impr.", "impressions", "impressionen", "impresiones"),
    "clicks": ("clicks", "klicks", "clics"),
    "cost": ("cost", "spend", "amount spent", "kosten", "coût", "coste"),
    "conversions": ("conversions", "conv.", "conversiones"),
    "buyers": ("buyers",),
    "country": (
        *("country", "country/territory", "country/territory (user location)", "country/territory (matched)"),
        *("country/territory (geographic)", "country of sale", "country code", "target country", "land", "pays"),
    ),
    "currency": ("currency code", "currency", "währungscode", "währung"),
    "day": ("day", "date", "tag"),
}

_REQUIRED = ("id", "impressions", "clicks", "cost")
_OTHER_REPORTS = {
    "headline1": "an ad",
    "searchterm": "a search terms",
    "keyword": "a keyword",
    "adgroup": "an ad group",
    "campaign": "a campaign",
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d|[A-Z][a-z]+ \d\d?, \d{4}|\d\d? [A-Z][a-z]+ \d{4}")
_DATE_FORMATS = ("%Y-%m-%d", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")
_REMEMBERED = 200_000
_UNSURE = {"": 0, ".": 1, ",": 2}


@dataclass(frozen=True)
class AdReport:
    keys: list[tuple[str, str, str]]  # id, country, currency
    totals: np.ndarray  # (key, figure)
    rows: np.ndarray  # how many rows each key had
    columns: list[str]  # the fields that the report has
    dates: tuple[date, date] | None


@contextmanager
def open_report(path: Path, options: ReadOptions) -> Iterator[Table]:
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(path, COLUMNS, required=_REQUIRED, options=options))
        except MissingColumnError as error:
            raise FeedError(_wrong_kind(error, options)) from None
        yield table


def _wrong_kind(error: MissingColumnError, options: ReadOptions) -> str:
    keys = set(map(header_key, error.headers))
    lacking = [name for name in _REQUIRED if keys.isdisjoint(map(header_key, COLUMNS[name]))]
    advice = (
        "In Google Ads, download the Products report with the columns Item ID, Impr., Clicks, Cost and Conversions."
    )
    if options.mapping or not lacking:
        return str(error)
    if "id" in lacking and (kind := next((kind for key, kind in _OTHER_REPORTS.items() if key in keys), "")):
        return f"This looks like {kind} report, not a product report: it has no Item ID column. {advice}"
    found = f"Its columns are {listing(error.headers, 8)}."
    return f"This is not a product report: it has no column for {' or '.join(lacking)}. {found} {advice}"


class _Column(dict[str, tuple[float, int, str]]):
    """One column's cells as their value, their unsure mark and their currency. Most spellings recur."""

    def __init__(self, *, whole: bool, decimals: set[str]) -> None:
        self._whole, self._decimals = whole, decimals
        self.unsure = ""

    def __missing__(self, text: str) -> tuple[float, int, str]:
        amount = read_amount(text, whole=self._whole)
        self._decimals.add(amount.decimal)
        if amount.unsure:
            self.unsure = text
        found = amount.value, _UNSURE[amount.unsure], amount.currency
        if len(self) < _REMEMBERED:
            self[text] = found
        return found


def read_ad_report(path: Path, options: ReadOptions) -> AdReport:
    """A row that cannot be read refuses the file, as leaving it out would bend the result."""
    decimals: set[str] = set()
    columns = [_Column(whole=name in ("impressions", "clicks"), decimals=decimals) for name in FIGURES]
    keys: dict[tuple[str, str, str], int] = {}
    days: set[str] = set()
    of_row, values, unsure = array("q"), array("d"), bytearray()
    with open_report(path, options) as table:
        pick = itemgetter(*(table.index.get(name, -1) for name in ("id", "country", "currency", "day", *FIGURES)))
        for line, cells in table:
            cells.append("")  # the cell of every field that has no column
            key, country, currency, day, *figures = pick(cells)
            if key in ("", "--"):  # a total under a label that is not known
                continue
            try:
                numbers, marks, symbols = zip(*map(dict.__getitem__, columns, figures), strict=True)
            except ValueError as error:
                raise FeedError(f"Line {line:,}: {quote(str(error))} is not a count or an amount.") from None
            of_row.append(keys.setdefault((key, country, currency or symbols[2]), len(keys)))
            values.extend(numbers)
            unsure.extend(marks)
            days.add(day)
        table.refuse_problems()
        if not keys:
            raise FeedError("The report has no product rows. Check its dates and filters, and download it again.")
        found, dates = list(table.index), _dates(days - {""} or _title_rows(table))
        # Spreadsheets and JSON hold numbers, which are read with a point.
        decimals = decimals - {""} or (set() if table.delimiter else {"."})

    figures_of_rows = np.frombuffer(values).reshape(-1, len(FIGURES))
    if example := next((column.unsure for column in columns if column.unsure), ""):
        if len(decimals) != 1:
            raise FeedError(
                f"{quote(example)} could be thousands or a fraction, and the report's other numbers do not tell. "
                "Download it again, or save it with two decimals."
            )
        figures_of_rows[np.frombuffer(unsure, np.uint8).reshape(-1, len(FIGURES)) == _UNSURE[decimals.pop()]] /= 1000
    totals = np.stack([np.bincount(of_row, column) for column in figures_of_rows.T], axis=1)
    return AdReport(list(keys), totals, np.bincount(of_row), found, dates)


def _title_rows(table: Table) -> set[str]:
    if not table.delimiter:
        return set()
    with table.source.text(table.encoding) as text:
        return {line for line in islice(text, table.header_line - 1) if len(_DATE.findall(line)) == 2}


def _dates(texts: set[str]) -> tuple[date, date] | None:
    """The first and last day, where they are spelled in a way that leaves no doubt."""
    days = []
    for spelled in {spelled for text in texts for spelled in _DATE.findall(text)}:
        for form in _DATE_FORMATS:
            with suppress(ValueError):
                days.append(datetime.strptime(spelled, form).date())  # noqa: DTZ007
    return (min(days), max(days)) if days else None
