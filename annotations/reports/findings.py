"""What a study found, for the steps that act on it."""

from django.db.models import QuerySet, Sum

from annotations.reports.breakdowns import break_down
from annotations.reports.tally import Tally
from annotations.stats.breakdown import MISSING
from annotations.studies.models import Assignment, Baseline, Pair, PairKind


def verdict(baseline: Baseline) -> str:
    """`better`, `worse` or `unknown`, as the report says at this moment."""
    return Tally(baseline.study).comparisons[baseline].verdict


def harmed_categories(baseline: Baseline) -> list[str]:
    """The categories in which the candidate is worse, after allowing for how many were examined."""
    groups = break_down(Tally(baseline.study), baseline, "category")
    return ["" if group.name == MISSING else group.name for group in groups if group.verdict == "worse"]


def voted_good(baseline: Baseline) -> QuerySet[Pair]:
    """The pairs with more Good votes than Bad. Each stands for the variants in its group that have its titles."""
    return _pairs(baseline, margin__gt=0)


def voted_down(baseline: Baseline) -> QuerySet[Pair]:
    """The pairs with more Bad votes than Good."""
    return _pairs(baseline, margin__lt=0)


def _pairs(baseline: Baseline, **margin: int) -> QuerySet[Pair]:
    votes = Assignment.objects.counted().filter(seat__study=baseline.study_id)
    chosen = votes.values("pair").annotate(margin=Sum("score")).filter(**margin).values("pair")
    return Pair.objects.filter(study=baseline.study_id, baseline=baseline, kind=PairKind.REAL, pk__in=chosen)
