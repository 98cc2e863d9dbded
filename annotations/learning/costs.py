"""The lessons in what titles cost to advertise: from experiments, and from a file's own CPC and CPB columns.

Cost depends on much besides the title, so these lessons are few enough that they cannot drown the votes.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet, Sum

from annotations.catalogue.models import Batch, Catalogue
from annotations.experiments.models import Experiment, Period, Report, Traffic
from annotations.experiments.reports import current_report
from annotations.generation.models import Run
from annotations.generation.sources import spread
from annotations.learning.lessons import Lesson, Source, subjects
from annotations.memory import remembered
from annotations.studies.models import Study
from rewriter.training.quality import SIGNALS, signals

MOST = 100
"""Lessons from one experiment, or from the columns."""
CHEAPER = 0.8
"""Good means that CPC and CPB are both at most this share of what they are compared with."""
FEWEST_CLICKS, FEWEST_BUYERS = 30, 3
FEWEST_IN_CATEGORY = 5
MOST_READ = 20_000
"""Of a larger batch, an evenly spread sample is read."""

_COSTS = [list(SIGNALS).index(name) for name in ("CPC", "CPB")]


class Spend(NamedTuple):
    cost: float
    clicks: float
    buyers: float

    def over(self, before: "Spend") -> np.ndarray:
        """CPC and CPB as multiples of those before."""
        return self.cost / before.cost * np.array([before.clicks / self.clicks, before.buyers / self.buyers])


def cost_lessons(catalogue: Catalogue) -> Iterator[Lesson]:
    for experiment in catalogue.experiments.order_by("-pk"):
        yield from _from_experiment(experiment)
    for study in Study.objects.filter(batch__catalogue=catalogue).select_related("batch").order_by("-pk"):
        if not np.isnan(_costs(dict.fromkeys(study.batch.attribute_names, "1"))).any():
            run = study.candidate
            yield from remembered(("cheap titles", run), partial(list, _from_columns(run)))
            break


def _from_experiment(experiment: Experiment) -> list[Lesson]:
    first, second = (current_report(experiment, period) for period in (Period.FIRST, Period.SECOND))
    buyers = (experiment.results or {}).get("cpb_from")  # the column that its Table 5 counts buyers by
    if not (first and second and buyers and (batch := experiment.catalogue.newest_batch())):
        return []
    key = ("cheaper titles", first, second, buyers, batch)
    return remembered(key, lambda: list(_from_reports(first, second, buyers, batch)))


def _from_reports(first: Report, second: Report, buyers: str, batch: Batch) -> Iterator[Lesson]:
    """A test product ran under both titles. The cheaper wins, once the control group's drift is taken out."""
    control_before, control_after = (_spend(_traffic(report, test=False), buyers) for report in (first, second))
    before, after = (_spend(_traffic(report, test=True), buyers, "sku") for report in (first, second))
    busiest: dict[str, np.ndarray] = {}
    for key in sorted(before.keys() & after.keys(), key=lambda key: (-before[key].clicks, key)):
        sku, market = key[0], key[1:]
        if sku not in busiest and market in control_before and market in control_after:
            busiest[sku] = after[key].over(before[key]) / control_after[market].over(control_before[market])

    entries = second.experiment.second.entries.exclude(decision=None)
    titles = entries.values_list("sku", "decision__original", "decision__text")
    clear = {sku for sku, change in busiest.items() if change.max() <= CHEAPER or change.min() >= 1 / CHEAPER}
    tested = {sku: (original, text) for sku, original, text in titles.iterator() if sku in clear and original != text}
    chosen = [sku for sku in busiest if sku in tested][:MOST]
    for subject in subjects(batch.products.filter(sku__in=chosen).values_list("pk", flat=True)).values():
        original, text = tested[subject.sku]
        better, worse = (text, original) if busiest[subject.sku].max() < 1 else (original, text)
        yield Lesson(Source.COST, subject._replace(title=original), better, worse)


def _traffic(report: Report, *, test: bool) -> QuerySet[Traffic]:
    return report.traffic.filter(Exists(report.experiment.members.filter(sku=OuterRef("sku"), test=test)))


def _spend(traffic: QuerySet[Traffic], buyers: str, *by: str) -> dict[tuple[str, ...], Spend]:
    """Totals within each country and currency, where there is enough traffic to tell a cost."""
    totals = traffic.values(*by, "country", "currency").annotate(
        spent=Sum("cost"), clicked=Sum("clicks"), bought=Sum(buyers)
    )
    enough = totals.filter(spent__gt=0, clicked__gte=FEWEST_CLICKS, bought__gte=FEWEST_BUYERS)
    rows = enough.values_list(*by, "country", "currency", "spent", "clicked", "bought")
    return {row[:-3]: Spend(*row[-3:]) for row in rows.iterator()}


def _from_columns(run: Run) -> Iterator[Lesson]:
    """A title that is cheap for its category beats the order that the generator would put in its place."""
    by_category: dict[str, dict[int, list[float]]] = defaultdict(dict)
    for pk, category, attributes in spread(run.batch, MOST_READ).values_list("pk", "category", "attributes").iterator():
        if not any(map(math.isnan, costs := _costs(attributes))):
            by_category[category][pk] = costs
    cheap: list[tuple[float, int]] = []
    for known in by_category.values():
        if len(known) >= FEWEST_IN_CATEGORY:
            table = np.array(list(known.values()))
            shares = (table / np.median(table, axis=0)).max(axis=1)
            cheap += [(share, pk) for share, pk in zip(shares.tolist(), known, strict=True) if share <= CHEAPER]

    products = subjects([pk for _, pk in heapq.nsmallest(MOST, cheap)])
    rewrites = run.rewrites.filter(product__in=products).order_by("product_id")
    for pk, text, runners_up in rewrites.values_list("product", "text", "runners_up"):
        subject = products[pk]
        if other := next((title for title in (text, *runners_up) if title != subject.title), ""):
            yield Lesson(Source.COST, subject, subject.title, other)


def _costs(attributes: dict[str, str]) -> list[float]:
    """CPC and CPB, each NaN where the product has none."""
    values = signals(attributes)
    return [-values[at] for at in _COSTS]
