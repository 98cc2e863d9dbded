"""The one reader of product files, behind the upload page, the API and every command.

    with open_feed(path, options=ReadOptions(mapping={"title": "Titel"})) as feed:
        for item in feed:  # each a FeedProduct or a Problem, streamed
            ...

`feed.products(on_problem)` yields the products alone. A fault of the file as a whole is a FeedError, also in the
middle of the rows, and so is a file that ends without one product.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from annotations.feeds import limits, shops
from annotations.feeds.columns import AD_COLUMNS, PRODUCT_COLUMNS
from annotations.feeds.errors import FeedError, MissingColumnError, Problem, quote
from annotations.feeds.headers import header_key
from annotations.feeds.ids import Ids
from annotations.feeds.options import ReadOptions
from annotations.feeds.products import FIELDS, FeedProduct, to_products
from annotations.feeds.tables import Row, Table, open_table
from annotations.feeds.taxonomy import read_taxonomy

_AD_HEADERS = {"headline", "headline1", "description1", "displayurl", "finalurl"}
_AD_SOURCES = {"keyword", "keywords", "finalurl", "url", "displayurl"}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


class Feed:
    """An open product file. `kind` is "title" for products and "headline" for search ads. It can be read once."""

    def __init__(self, table: Table, options: ReadOptions, kind: str) -> None:
        self.table = table
        self.kind = kind
        self.platform = ""
        self.folded = 0  # rows that were variants or pictures of the product above them
        self._columns = table.matches
        taxonomy = read_taxonomy(options.taxonomy) if options.taxonomy else {}
        rest = iter(table)
        first = list(islice(rest, 1))
        rows: Iterator[Row] = chain(first, rest)
        keys = set(map(header_key, table.headers))

        if kind == "headline":
            rows = ((line, ["" if cell == "--" else cell for cell in cells]) for line, cells in rows)
            self._products = to_products(rows, table, self._columns, taxonomy)
        elif (found := shops.shopify_columns(table)) is not None:
            self.platform = "Shopify"
            self._columns = table.matches | {name: at for name, at in found.items() if name not in options.mapping}
            products = to_products(shops.unguard(rows), table, self._columns, taxonomy)
            self._products = shops.name_options(shops.fold_variants(products, table.headers, self._fold), table.headers)
        elif first and shops.is_woocommerce(table, first[0][1]):
            self.platform = "WooCommerce"
            products = to_products(shops.unguard(rows), table, self._columns, taxonomy)
            self._products = shops.name_options(shops.link_variations(products, table.headers), table.headers)
        else:
            if keys & {"fbproductcategory", "quantitytosellonfacebook"}:
                self.platform = "Meta"
            elif "imagelink" in keys and keys & {"link", "availability"}:
                self.platform = "Merchant Center"
            self._products = to_products(rows, table, self._columns, taxonomy)

    @property
    def mapping(self) -> dict[str, str]:
        """The column that each field is read from, or ""."""
        return {name: self.table.headers[at[0]] if (at := self._columns.get(name)) else "" for name in FIELDS}

    @property
    def attribute_names(self) -> list[str]:
        mapped = set(self.mapping.values())
        return [header for header in self.table.headers if header not in mapped]

    def _fold(self) -> None:
        self.folded += 1

    def __iter__(self) -> Iterator[FeedProduct | Problem]:
        ids = Ids()
        ignored, broken = self.table.ignored, self.table.problems
        first_fault = None
        for product in self._products:
            if ignored or broken:
                yield from self._drain()
            if fault := self._fault(product):
                first_fault = first_fault or Problem(product.line, fault)
                yield Problem(product.line, fault)
                continue
            if problem := self._settle_id(product, ids):
                yield problem
            if not (problem and problem.skipped):
                yield product
        first_fault = first_fault or next(iter(broken), None)
        yield from self._drain()
        if not ids:
            detail = f"Line {first_fault.line}: {first_fault.reason}." if first_fault else "It is only a header."
            raise FeedError(f"The file holds no products. {detail}")

    def products(self, on_problem: Callable[[Problem], object]) -> Iterator[FeedProduct]:
        for item in self:
            if isinstance(item, Problem):
                on_problem(item)
            else:
                yield item

    def _drain(self) -> list[Problem]:
        problems = sorted(self.table.ignored + self.table.problems)
        self.table.ignored.clear()
        self.table.problems.clear()
        return problems

    def _fault(self, product: FeedProduct) -> str:
        if not product.title and self.kind == "title":
            return "no title"
        if not product.title and not (product.description or _cells_under(product, _AD_SOURCES)):
            return "no headline, description, keywords or link"
        if len(product.title) > limits.MAX_TITLE_CHARS:
            return f"the title is longer than {limits.MAX_TITLE_CHARS:,} characters"
        if len(product.id) > limits.MAX_ID_CHARS or len(product.group) > limits.MAX_ID_CHARS:
            return f"the id or the group is longer than {limits.MAX_ID_CHARS} characters"
        return ""

    def _settle_id(self, product: FeedProduct, ids: Ids) -> Problem | None:
        given, line = product.id, product.line
        rounded = "E+" in given and _ROUNDED.fullmatch(given)
        taken_on = given and ids.claim(given, line)
        if taken_on and not rounded:  # rounded ids agree only because the digits that differed are lost
            return Problem(line, f"the id {quote(given)} is already used on line {taken_on}")
        if taken_on or not given:
            product.id = ids.make_up(self._identity(product), line)
        if rounded:
            return Problem(line, f"a spreadsheet has rounded the id to {given}: export it as text", skipped=False)
        if not given and self._columns.get("id"):
            return Problem(line, f"no id, so it was given {product.id}", skipped=False)
        return None

    def _identity(self, product: FeedProduct) -> list[str]:
        """What a made-up id is made from. An ad stays the same ad when it gets a new headline."""
        if self.kind == "title":
            return [product.title, product.brand]
        return [product.category, product.description, *_cells_under(product, {"campaign", "campaignid", *_AD_SOURCES})]


def _cells_under(product: FeedProduct, keys: set[str]) -> list[str]:
    return sorted(cell for header, cell in product.attributes.items() if header_key(header) in keys)


@contextmanager
def open_feed(path: Path | str, options: ReadOptions | None = None) -> Iterator[Feed]:
    options = options or ReadOptions()
    kind = options.kind
    with ExitStack() as stack:
        if kind != "headline":
            try:
                table = stack.enter_context(open_table(path, PRODUCT_COLUMNS, required=["title"], options=options))
                kind = kind or ("headline" if "displayurl" in map(header_key, table.headers) else "title")
            except MissingColumnError as error:
                if kind or not _AD_HEADERS.intersection(map(header_key, error.headers)):
                    raise
                kind = "headline"
        if kind == "headline":
            stack.close()
            table = _open_ads(stack, path, options)
        yield Feed(table, options, kind)


def _open_ads(stack: ExitStack, path: Path | str, options: ReadOptions) -> Table:
    """Ads need any one of a description, a headline, and something else to write from."""
    try:
        return stack.enter_context(open_table(path, AD_COLUMNS, required=["description"], options=options))
    except MissingColumnError as error:
        if "title" not in error.mapping and not _AD_SOURCES.intersection(map(header_key, error.headers)):
            raise
        return stack.enter_context(open_table(path, AD_COLUMNS, options=replace(options, sheet=error.sheet)))
