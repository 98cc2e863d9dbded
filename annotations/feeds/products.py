"""One row of a feed, made a product."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from annotations.feeds.errors import Problem
from annotations.feeds.markup import html_to_text
from annotations.feeds.tables import Row, Table
from rewriter.cleaning import clean_title
from rewriter.product import Product

FIELDS = ("id", "title", "brand", "category", "image", "description", "group")

_STRUCTURED = re.compile(r'(?:trained_algorithmic_media|default)?:"(.*)"', re.DOTALL)
_FORMULA_TEXT = re.compile(r'="(.*)"')  # how exports keep Excel from dropping an id's zeros
# Commas also occur inside one link, as in ".../w_500,h_500/a.jpg", so they split only before a link or after a file.
_NEXT_IMAGE = re.compile(
    r"[,;|\s]\s?(?=https?://)|(?:(?<=\.jpg|\.png|\.gif)|(?<=\.jpeg|\.webp|\.avif))\s?[,;|\n]", re.I
)


@dataclass(slots=True)
class FeedProduct:
    """`image` is a link or a path. `attributes` holds the other filled cells, under the file's own headers."""

    line: int
    id: str
    title: str
    brand: str
    category: str
    image: str
    description: str
    group: str
    attributes: dict[str, str]

    def for_generator(self) -> Product:
        return Product(self.title, self.brand, self.category, self.description, self.attributes)


def to_products(
    rows: Iterator[Row], table: Table, columns: Mapping[str, Sequence[int]], taxonomy: Mapping[str, str]
) -> Iterator[FeedProduct]:
    """`columns` holds each field's positions, best first. Nothing is checked here: id and title may be empty."""
    width = -1
    for line, cells in rows:
        if len(cells) != width:  # at the first row, and when JSON or XML brings a new key
            width = len(cells)
            first = [columns[field][0] if columns.get(field) else width for field in FIELDS]
            spares = [(slot, at) for slot, field in enumerate(FIELDS) for at in columns.get(field, ())[1:]]
            spares = [(slot, at) for slot, at in spares if at < width]
            others = [(name, at) for at, name in enumerate(table.headers[:width]) if at not in first]
            first = [min(at, width) for at in first]
        cells.append("")  # the cell of every field that has no column
        if taxonomy:
            for at in columns.get("category", ()):
                if at < width:
                    cells[at] = taxonomy.get(cells[at], cells[at])
        values = [cells[at] for at in first]
        for slot, at in spares:
            if not values[slot]:
                values[slot] = cells[at]
        key, title, brand, category, image, description, group = values
        if "\n" in title and table.delimiter and title.count(table.delimiter) >= max(width - 1, 1):
            reason = "the title runs over several lines: a stray quote may have joined the rows below to it"
            table.problems.append(Problem(line, reason, skipped=False))
        if title.endswith('"') and (structured := _STRUCTURED.fullmatch(title)):
            title = structured[1].replace('""', '"')
        if key.startswith("=") and (formula := _FORMULA_TEXT.fullmatch(key)):
            key = formula[1]
        yield FeedProduct(
            line,
            key,
            clean_title(title),
            brand and html_to_text(brand),
            category and html_to_text(category),
            image and _NEXT_IMAGE.split(image, 1)[0].rstrip(" ,"),
            description and html_to_text(description),
            group,
            {name: cells[at] for name, at in others if cells[at]},
        )
