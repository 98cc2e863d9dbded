"""How many of a run's titles are waiting, approved and rejected."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, QuerySet

from annotations.generation.models import Run
from annotations.memory import remembered
from annotations.publishing.models import Decision, Ruling

MOST_LOOKED_UP = 2000


def count_states(run: Run) -> dict[str, int]:
    """What the bulk rulings left is counted once for each state of theirs. Single rulings are then added to that."""
    rulings = Ruling.objects.filter(catalogue=run.batch.catalogue_id)
    bulk = list(rulings.filter(selection__isnull=False).order_by("pk").values_list("pk", "created_at", "outcome"))
    in_bulk, singly = [pk for pk, _, _ in bulk], rulings.filter(selection__isnull=True)
    made_in_bulk = Decision.objects.filter(ruling__in=in_bulk)

    key = ("states", run, run.total, bulk)
    counts = remembered(key, lambda: _count(run, made_in_bulk.exclude(ended_by__in=in_bulk)))
    counts.update(_count(run, Decision.objects.standing().filter(ruling__in=singly)))
    counts.subtract(_count(run, made_in_bulk.filter(ended_by__in=singly)))
    return {"waiting": run.changed - counts.total(), "approved": counts[True], "rejected": counts[False]}


def _count(run: Run, decisions: QuerySet[Decision]) -> Counter[bool]:
    """Those that are about this run's rewrites, by whether they approve."""
    rewrites = run.rewrites.filter(changed=True, product__batch=run.batch_id)
    few = list(decisions.values_list("sku", "source", "proposal", "approved")[: MOST_LOOKED_UP + 1])
    if len(few) > MOST_LOOKED_UP:
        own = rewrites.filter(
            product__sku=OuterRef("sku"), product__title=OuterRef("source"), text=OuterRef("proposal")
        )
        return Counter(dict(decisions.filter(Exists(own)).values_list("approved").annotate(Count("pk"))))
    named = rewrites.filter(product__sku__in=[row[0] for row in few])
    texts = set(named.values_list("product__sku", "product__title", "text"))
    return Counter(row[3] for row in few if row[:3] in texts)
