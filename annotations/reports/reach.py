"""Whether a study's verdict comes from the confidence sequence, and which votes that may read."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Expression, Value

from annotations.reports.arrays import one_if
from annotations.reports.models import Stop
from annotations.studies.models import Assignment, Purpose, Standing, Study, StudyState

LAST_RANK = 2**62
PATIENCE = 100


@dataclass(frozen=True)
class Reach:
    before_rank: int = LAST_RANK
    until: datetime | None = None

    @property
    def too_late(self) -> Expression:
        """For an assignment: 1 if its vote came after `until`, else 0."""
        return one_if(voted_at__gt=self.until) if self.until else Value(0)


def is_sequential(study: Study) -> bool:
    return study.state != StudyState.CLOSED or study.stopped_early


def own_stop(study: Study) -> Stop | None:
    """The record of the study stopping itself early, if it did."""
    return Stop.objects.filter(study=study).first() if study.stopped_early else None


def reach_of(study: Study) -> Reach:
    if stop := own_stop(study):
        return Reach(stop.before_rank, stop.read_at)
    return Reach(_first_awaited_rank(study)) if study.state == StudyState.OPEN else Reach()


def _first_awaited_rank(study: Study) -> int:
    """An open study's sequence waits at the first pair whose first vote is still with a rater.

    Otherwise quick answers would overtake slow ones, and how long an answer takes depends on the answer. It does not
    wait for a pair that has been back to the pool, nor for a rater left so far behind that they must be away.
    """
    seats = list(study.seats.filter(excluded=False).values_list("pk", flat=True))
    real = Assignment.objects.filter(seat__in=seats, purpose=Purpose.REAL)
    held = list(real.filter(state=Standing.HELD, pair__reopening=None).values_list("pk", "pair", "pair__rank"))
    standing = real.filter(state=Standing.VOTED)
    voted = set(standing.filter(pair__in=[pair for _, pair, _ in held]).values_list("pair", flat=True))
    awaited = {pk: rank for pk, pair, rank in held if pair not in voted}
    if not awaited:
        return LAST_RANK
    overtaking = standing.filter(pk__gt=min(awaited)).order_by("-pk").values_list("pk", flat=True)
    left_behind = overtaking[PATIENCE + 2 * len(held) :].first() or 0
    return min((rank for pk, rank in awaited.items() if pk > left_behind), default=LAST_RANK)
