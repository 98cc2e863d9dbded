"""A catalogue's record of who decided what."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotations.catalogue.models import Catalogue
from annotations.publishing.models import Decision
from annotations.publishing.platforms import newest_batch
from annotations.publishing.releases import publishable

VIEWS = {"approved": "Approved", "stale": "Stale", "rejected": "Rejected", "all": "Whole history"}


def decisions(catalogue: Catalogue, *, view: str, search: str = "") -> QuerySet[Decision]:
    """Each has `is_fresh`: whether its product has an approved title that would be published."""
    fresh = Exists(publishable(newest_batch(catalogue)).filter(sku=OuterRef("sku")))
    rows = Decision.objects.filter(catalogue=catalogue)
    if view != "all":
        rows = rows.standing().filter(approved=view != "rejected")
    if view == "stale":
        rows = rows.filter(~fresh)
    for word in search.replace("\0", " ").split()[:8]:
        rows = rows.filter(Q(sku__icontains=word) | Q(text__icontains=word))
    return rows.annotate(is_fresh=fresh).select_related("ruling__created_by", "ended_by__created_by").order_by("pk")
