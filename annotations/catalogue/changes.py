"""What is new, changed and gone in a batch, against the catalogue's batch before it."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from annotations.bulk import insert_rows
from annotations.catalogue.models import Batch, Change, ChangeKind, Product
from annotations.jobs.work import Work

_COMPARED = ("title", "brand", "category", "description", "group", "image", "attributes")
_AT_ONCE = 10_000


def record_changes(work: Work, batch: Batch, previous: Batch) -> bool:
    """False when another job should have a turn first."""
    for side, own, other in (("current", batch, previous), ("previous", previous, batch)):
        twins = other.products.filter(sku=OuterRef("sku"))
        for products, last in _ranges(own, after=work.cursor.get(side, 0)):
            if side == "previous":
                gone = products.filter(~Exists(twins)).values_list("sku", "title")
                rows = [(batch.pk, ChangeKind.GONE.value, sku, title, "") for sku, title in gone]
            else:
                same = twins.filter(**{name: OuterRef(name) for name in _COMPARED})
                different = products.filter(~Exists(same)).annotate(old=Subquery(twins.values("title")))
                rows = [
                    (batch.pk, ChangeKind.NEW.value, sku, title, "")
                    if old is None
                    else (batch.pk, ChangeKind.CHANGED.value, sku, title, old if old != title else "")
                    for sku, title, old in different.values_list("sku", "title", "old")
                ]
            with work.commit(**{side: last}):
                insert_rows(Change, ("batch_id", "kind", "sku", "title", "old_title"), rows)
            if work.should_yield():
                return False
    return True


def _ranges(batch: Batch, *, after: int) -> Iterator[tuple[QuerySet[Product], int]]:
    products = batch.products.order_by("pk")
    while ids := list(products.filter(pk__gt=after).values_list("pk", flat=True)[:_AT_ONCE]):
        after = ids[-1]
        yield products.filter(pk__range=(ids[0], after)), after
