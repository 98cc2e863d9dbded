"""Stored products, in the form that the rewriter takes."""

from collections.abc import Iterator, Sequence

from django.db.models import F, QuerySet

import rewriter
from annotations.catalogue.models import Batch, Product
from rewriter.health import TitleHealth, title_health

HEALTH_SAMPLE = 2000
CHUNK = 2000


def read_products(products: QuerySet[Product], *, after: int = 0, limit: int) -> dict[int, rewriter.Product]:
    """The next products in file order, by their ids."""
    columns = ("title", "brand", "category", "description", "attributes")
    rows = products.filter(pk__gt=after).order_by("pk").values_list("pk", *columns)[:limit]
    return {pk: rewriter.Product(*values) for pk, *values in rows}


def stream_products(batches: Sequence[Batch]) -> Iterator[rewriter.Product]:
    for batch in batches:
        after = 0
        while chunk := read_products(batch.products.all(), after=after, limit=CHUNK):
            yield from chunk.values()
            after = max(chunk)


def health_of(batch: Batch) -> TitleHealth:
    """Judged on an evenly spread sample when the batch is large."""
    step = max(-(-batch.product_count // HEALTH_SAMPLE), 1)
    spread = batch.products.alias(place=F("pk") % step).filter(place=0)
    return title_health(read_products(spread, limit=HEALTH_SAMPLE).values())
