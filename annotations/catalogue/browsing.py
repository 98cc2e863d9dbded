"""Looking through a batch of any size: search, the list of problems, and its downloads."""

import heapq
from collections.abc import Iterator
from itertools import islice

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import FileResponse, StreamingHttpResponse

from annotations.bulk import in_chunks
from annotations.catalogue.models import Batch, BatchImage, ImageState, Product
from annotations.downloads import attachment
from annotations.exports import Table, as_csv
from annotations.feeds.errors import Problem, quote

_WORDS_SEARCHED = 8


def search_products(batch: Batch, text: str) -> QuerySet[Product]:
    """Those whose id, title and brand hold every word, each with the digest of its `picture`."""
    products = batch.products.all()
    for word in text.replace("\0", " ").casefold().split()[:_WORDS_SEARCHED]:
        products = products.filter(search__contains=word)
    picture = BatchImage.objects.filter(batch=batch, source=OuterRef("image")).values("picture")
    return products.defer("search").annotate(picture=Subquery(picture))


def problems_of(batch: Batch, limit: int | None = None) -> Iterator[Problem]:
    """The faults of rows and of images, by line."""
    rows = batch.problems.order_by("line").values_list("line", "reason", "skipped")[:limit]
    failed = batch.images.filter(state=ImageState.FAILED).order_by("line").values_list("line", "source", "error")
    images = (
        Problem(line, f"no picture from {quote(source, 2_000)}: {error}", skipped=False)
        for line, source, error in failed[:limit].iterator()
    )
    return islice(heapq.merge(map(Problem._make, rows.iterator()), images), limit)


def problems_download(batch: Batch) -> StreamingHttpResponse:
    rows = ((line, "skipped" if skipped else "imported", reason) for line, reason, skipped in problems_of(batch))
    return attachment(as_csv(Table(["line", "outcome", "reason"], in_chunks(rows))), f"problems-{batch.pk}.csv")


def original_download(batch: Batch) -> FileResponse:
    file = batch.file.open("rb")
    return FileResponse(file, as_attachment=True, filename=batch.name, content_type="application/octet-stream")
