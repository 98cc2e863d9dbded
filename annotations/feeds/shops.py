"""How Shopify's and WooCommerce's exports depart from one whole product a row."""

import re
from collections.abc import Callable, Iterator, Sequence

from annotations.feeds.headers import header_key
from annotations.feeds.products import FeedProduct
from annotations.feeds.tables import Row, Table

_WOO_KIND = re.compile(r"(?:simple|variable|variation|grouped|external)(?:, ?(?:downloadable|virtual))*")
_UNESCAPED_COMMA = re.compile(r"(?<!\\),")
_OPTION_NAME = re.compile(r"(?:option|attribute)\d+name")
_PER_VARIANT = re.compile(r"option\dvalue|(?:variant)?(?:sku|barcode)")
_GUARDED = re.compile(r"'[-=+@\d]")
_MOST_MERGED_CHARS = 20_000
_MOST_HELD = 100_000  # rows that wait in memory for their product further down


def shopify_columns(table: Table) -> dict[str, list[int]] | None:
    """Where the id, the group and the category are, if this is a Shopify export."""
    at = {header_key(header): position for position, header in enumerate(table.headers)}
    handle = at.get("handle", at.get("urlhandle"))
    if handle is None or ("id" in at and "option1value" not in at):
        return None
    categories = table.matches.get("category", [])
    return {"id": [handle], "group": [handle], "category": [at["type"], *categories] if "type" in at else categories}


def is_woocommerce(table: Table, first: Sequence[str]) -> bool:
    """Its headers come in the shop's language, but the kinds of product in the second column do not."""
    keys = set(map(header_key, table.headers))
    return {"type", "name", "parent"} <= keys or (len(first) > 3 and bool(_WOO_KIND.fullmatch(first[1])))


def unguard(rows: Iterator[Row]) -> Iterator[Row]:
    """Drops the apostrophe that shops put before numbers and formulas to keep spreadsheets off them."""
    for line, cells in rows:
        if "\0'" in "\0" + "\0".join(cells):
            cells = [cell[1:] if cell and cell[0] == "'" and _GUARDED.match(cell) else cell for cell in cells]
        yield line, cells


def name_options(products: Iterator[FeedProduct], headers: Sequence[str]) -> Iterator[FeedProduct]:
    """Adds {"Color": "Red"} where "Option1 Name" holds "Color" and "Option1 Value" holds "Red"."""
    by_key = {header_key(header): header for header in headers}
    pairs = [
        (header, by_key[value])
        for key, header in by_key.items()
        if _OPTION_NAME.fullmatch(key)
        for value in (key.replace("name", "value"), key.replace("name", "values"))
        if value in by_key
    ]
    for product in products:
        cells = product.attributes
        for name, value in pairs:
            if name in cells and cells.get(value, "Default Title") != "Default Title":
                cells.setdefault(cells[name], cells[value])
        yield product


def fold_variants(
    rows: Iterator[FeedProduct], headers: Sequence[str], on_fold: Callable[[], None]
) -> Iterator[FeedProduct]:
    """Shopify gives each further variant and picture a row with the same handle and, as a rule, no title."""
    merged = [header for header in headers if _PER_VARIANT.fullmatch(header_key(header))]
    titles: dict[str, int] = {}  # the hash of each handle's title
    early: dict[str, list[FeedProduct]] = {}  # rows above their product's, in a file that was sorted again
    held = 0
    current: FeedProduct | None = None

    def fold(row: FeedProduct, into: FeedProduct) -> None:
        on_fold()
        into.image = into.image or row.image
        for name in merged:
            value, known = row.attributes.get(name), into.attributes.get(name, "")
            if value and len(known) < _MOST_MERGED_CHARS and f", {value}, " not in f", {known}, ":
                into.attributes[name] = f"{known}, {value}" if known else value

    for row in rows:
        handle = row.group
        if handle in titles and (not row.title or titles[handle] == hash(row.title)):
            fold(row, current if current and current.group == handle else row)
        elif handle and not row.title and held < _MOST_HELD:
            early.setdefault(handle, []).append(row)
            held += 1
        else:
            if current:
                yield current
            current = row
            if handle and row.title:
                titles.setdefault(handle, hash(row.title))
            for variant in early.pop(handle, ()):
                fold(variant, current)
                held -= 1
    if current:
        yield current
    for orphans in early.values():
        yield from orphans


def link_variations(products: Iterator[FeedProduct], headers: Sequence[str]) -> Iterator[FeedProduct]:
    """A WooCommerce variation names its parent as "id:741" or by SKU, and leaves out what it shares with it."""
    by_key = {header_key(header): header for header in headers}
    kind, sku = by_key.get("type", headers[1]), by_key.get("sku", headers[2])
    parents: dict[str, tuple[str, str, str, str]] = {}
    early: list[FeedProduct] = []

    def inherit(child: FeedProduct) -> FeedProduct:
        child.group, brand, category, image = parents.get(child.group, (child.group, "", "", ""))
        child.brand, child.category, child.image = (
            child.brand or brand,
            child.category or category,
            child.image or image,
        )
        return child

    for product in products:
        # Of a product's several categories, the deepest says most.
        paths = _UNESCAPED_COMMA.split(product.category)
        product.category = max(paths, key=lambda path: path.count(">")).strip().replace("\\,", ",")
        if "\\n" in product.description:  # the exporter's spelling of a line break
            product.description = " ".join(product.description.replace("\\n", " ").split())
        if product.attributes.get(kind, "").startswith("variable"):
            product.group = product.id
            shared = (product.id, product.brand, product.category, product.image)
            parents |= dict.fromkeys((f"id:{product.id}", product.attributes.get(sku, product.id)), shared)
            yield product
        elif product.group and product.group not in parents and len(early) < _MOST_HELD:
            early.append(product)
        else:
            yield inherit(product) if product.group else product
    yield from map(inherit, early)
