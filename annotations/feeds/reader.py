"""The one reader of product files, behind the upload page, the API and every command.

    with open_feed(path, options=ReadOptions(mapping={"title": "Titel"})) as feed:
        for item in feed:  # each a FeedProduct or a Problem, streamed
            ...

`feed.products(on_problem)` yields the products alone. A fault of the file as a whole is a FeedError, also in the
middle of the rows, and so is a file that ends without one product.
"""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

from annotations.feeds import limits, shops
from annotations.feeds.columns import AD_COLUMNS, PRODUCT_COLUMNS
from annotations.feeds.errors import FeedError, MissingColumnError, Problem, quote
from annotations.feeds.headers import header_key
from annotations.feeds.options import ReadOptions
from annotations.feeds.products import FIELDS, FeedProduct, to_products
from annotations.feeds.tables import Row, Table, open_table
from annotations.feeds.taxonomy import read_taxonomy

_AD_HEADERS = {"headline", "headline1", "description1", "displayurl", "finalurl"}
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
        lines: dict[str, int] = {}  # where each id was first seen
        repeats: dict[str, int] = {}
        ignored, broken = self.table.ignored, self.table.problems
        first_skipped = None
        for product in self._products:
            if ignored or broken:
                yield from self._drain()
            rounded = product.id if "E+" in product.id and _ROUNDED.fullmatch(product.id) else ""
            if rounded and rounded in lines:  # another product, whose id has lost the digits that differed
                product.id = _made_up_id(product, repeats)
            if fault := self._fault(product, lines):
                first_skipped = first_skipped or Problem(product.line, fault)
                yield Problem(product.line, fault)
                continue
            if not product.id:
                product.id = _made_up_id(product, repeats)
                if self._columns.get("id"):
                    yield Problem(product.line, f"no id, so it was given {product.id}", skipped=False)
            elif rounded:
                reason = f"a spreadsheet has rounded the id to {rounded}: export the file again with ids as text"
                yield Problem(product.line, reason, skipped=False)
            lines[product.id] = product.line
            yield product
        first_skipped = first_skipped or next(iter(broken), None)
        yield from self._drain()
        if not lines:
            detail = f"Line {first_skipped.line}: {first_skipped.reason}." if first_skipped else "It is only a header."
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

    def _fault(self, product: FeedProduct, lines: dict[str, int]) -> str:
        if not product.title and not (self.kind == "headline" and product.description):
            return "no title" if self.kind == "title" else "no headline and no description"
        if product.id in lines:
            return f"the id {quote(product.id)} is already used on line {lines[product.id]}"
        if len(product.title) > limits.MAX_TITLE_CHARS:
            return f"the title is longer than {limits.MAX_TITLE_CHARS:,} characters"
        if len(product.id) > limits.MAX_ID_CHARS or len(product.group) > limits.MAX_ID_CHARS:
            return f"the id or the group is longer than {limits.MAX_ID_CHARS} characters"
        return ""


def _made_up_id(product: FeedProduct, repeats: dict[str, int]) -> str:
    """From the text and not the line, so that a product keeps its id when rows are added or sorted."""
    text = f"{product.title or product.description}\n{product.brand}"
    key = hashlib.blake2b(text.encode(), digest_size=6).hexdigest()
    repeats[key] = count = repeats.get(key, 0) + 1
    return f"auto-{key}" if count == 1 else f"auto-{key}-{count}"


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
            table = stack.enter_context(open_table(path, AD_COLUMNS, required=["description"], options=options))
        yield Feed(table, options, kind)
