"""How large a study of one run has to be."""

import math
from dataclasses import dataclass

from annotations.generation.models import Run
from annotations.stats.planner import Plan, plan
from annotations.studies.lifecycle import SECONDS_PER_VOTE


@dataclass(frozen=True)
class StudyPlan:
    overall: Plan
    products: int | None  # to sample for that many changed pairs; None when the batch has too few
    categories: int
    by_category: Plan


def plan_study(*, run: Run, difference: float, votes_per_pair: int, sequential: bool) -> StudyPlan:
    def within(categories: int) -> Plan:
        return plan(
            difference,
            votes_per_pair=votes_per_pair,
            categories=categories,
            sequential=sequential,
            seconds_per_vote=SECONDS_PER_VOTE,
        )

    overall = within(1)
    products = math.ceil(overall.pairs * run.total / run.changed) if overall.pairs <= run.changed else None
    categories = max(run.batch.products.values("category").distinct().count(), 1)
    return StudyPlan(overall, products, categories, within(categories))
