"""Chooses the products on which a new generator meets the old one."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Max, QuerySet

from annotations.catalogue.models import Batch, Product
from annotations.errors import Refusal
from annotations.generation.models import Generator, Method
from annotations.learning.evidence import opened_studies
from annotations.learning.lessons import Lesson
from annotations.learning.marks import marks_of, marks_of_lessons, shares_a_mark
from annotations.learning.models import Novelty, Retraining
from annotations.reports.layout import sampled_pairs
from annotations.studies.models import Assignment, Study

SHARE, ENOUGH, MOST = 0.25, 250, 1000
"""Lessons are given up only to bring the comparison to this share of the products, or to enough of them."""


@dataclass(frozen=True)
class Holdout:
    products: list[int]
    novelty: Novelty


def hold_out(*, batch: Batch, old: Generator, lessons: Sequence[Lesson], trains_anew: bool, seed: int) -> Holdout:
    """Variants stay together. Products that `old` never read come first, then those that raters have not reached."""
    products = batch.products.order_by("pk")
    marks = marks_of(products)
    groups, group_of = np.unique(marks[:, 0], return_inverse=True)

    def touched(others: Iterable[np.ndarray | list[int]]) -> np.ndarray:
        """For each group, whether it holds a product that these marks know."""
        found = np.zeros(len(groups), dtype=bool)
        for known in others:
            found[group_of[shares_a_mark(marks, known)]] = True
        return found

    trained_on = list(old.batches.all())
    taught = touched(Retraining.objects.filter(generator=old).values_list("taught", flat=True))
    read = touched(marks if each == batch else marks_of(each.products.all()) for each in trained_on)
    met = touched([marks_of_lessons(lessons, batch.catalogue_id)])
    met |= touched(marks_of(_reached(study)) for study in opened_studies(batch.catalogue))

    free = np.random.default_rng(seed).permutation(np.flatnonzero(~taught))
    if not len(free):
        raise Refusal(f"{old} has learned from every product of {batch}. Upload new products to compare on.")
    share = math.ceil(SHARE * len(free))
    wanted = min(share, ENOUGH)
    # A model that is still to be trained needs most of the titles for itself.
    most = min(share, MOST) if trains_anew else MOST
    tier = np.where(met, 2, read)[free]
    unread, unmet = np.count_nonzero(tier == 0), np.count_nonzero(tier < 2)
    count = min(most, unread if unread >= wanted else max(unmet, wanted))
    chosen = free[np.argsort(tier, kind="stable")[:count]]

    ids = np.fromiter(products.values_list("pk", flat=True).iterator(10_000), dtype=np.int64)
    novelty = Novelty.UNTAUGHT if read[chosen].any() else Novelty.UNREAD
    if old.method == Method.MODEL and sum(each.product_count for each in trained_on) < old.card["titles"]:
        novelty = Novelty.UNKNOWN  # it was trained elsewhere, or on a batch that has been deleted
    return Holdout(ids[np.isin(group_of, chosen)].tolist(), novelty)


def _reached(study: Study) -> QuerySet[Product]:
    """The products as far down the study's random order as its votes go.

    Those voted Same or left unchanged are among them: they hold no lesson, but they are no fair sample either.
    """
    last = Assignment.objects.counted().filter(seat__study=study).aggregate(rank=Max("pair__rank", default=-1))["rank"]
    pairs = sampled_pairs(study).filter(rank__lte=last)
    return Product.objects.filter(pk__in=pairs.values("product"))
