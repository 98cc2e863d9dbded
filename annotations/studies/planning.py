"""How large a study of one run has to be."""

import math
from dataclasses import dataclass
from functools import partial

from annotations.generation.models import Run
from annotations.stats.planner import Plan, plan


@dataclass(frozen=True)
class StudyPlan:
    overall: Plan
    products: int | None  # to sample for that many changed pairs; None when the batch has too few
    categories: int
    by_category: Plan


def plan_study(*, run: Run, difference: float, votes_per_pair: int, sequential: bool) -> StudyPlan:
    within = partial(plan, difference, votes_per_pair=votes_per_pair, sequential=sequential)
    overall = within(categories=1)
    products = math.ceil(overall.pairs * run.total / run.changed) if overall.pairs <= run.changed else None
    categories = max(run.batch.products.values("category").distinct().count(), 1)
    return StudyPlan(overall, products, categories, within(categories=categories))
