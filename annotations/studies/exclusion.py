"""Excluding a rater. Their votes stop counting at once; their pairs return to the pool a stretch at a time."""

import time

from django.db import transaction
from django.db.models import Q

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.leftovers import AT_ONCE, REST_SECONDS, SWEEP_SECONDS
from annotations.studies.models import END, Purpose, Seat, Standing, Study
from annotations.studies.pool import give_back, lapse, lock_study, take


@transaction.atomic
def set_excluded(*, seat: Seat, excluded: bool, reason: str = "", by: User | None = None) -> None:
    """An excluded rater's votes are kept but do not count, and their pairs go back to the other raters."""
    study = lock_study(seat.study_id)
    seat.refresh_from_db()
    if seat.excluded == excluded:
        return
    if excluded:
        lapse(study, seat, seat.assignments.all())
    seat.excluded, seat.exclusion_reason = excluded, reason if excluded else ""
    _settle_some(study, seat)
    audit(by, f"{'Excluded' if excluded else 'Included again'} {seat.rater} in {study}" + (reason and f": {reason}"))


def settle_seats() -> None:
    """Carry on for the raters who have too many votes for one transaction."""
    unsettled = Seat.objects.filter(Q(excluded=True, released__lt=END) | Q(excluded=False, released__gt=0))
    deadline = time.monotonic() + SWEEP_SECONDS
    while time.monotonic() < deadline and (waiting := unsettled.first()):
        with transaction.atomic():
            study = lock_study(waiting.study_id)
            _settle_some(study, Seat.objects.get(pk=waiting.pk))
        time.sleep(REST_SECONDS)


def _settle_some(study: Study, seat: Seat) -> None:
    """Move `released` up for an excluded seat, and down for one that counts again."""
    voted = seat.assignments.filter(purpose=Purpose.REAL, state=Standing.VOTED).values_list("pk", "pair")
    if seat.excluded:
        rows = list(voted.filter(pk__gt=seat.released).order_by("pk")[:AT_ONCE])
        give_back(study, seat, [pair for _, pair in rows])
        seat.released = rows[-1][0] if len(rows) == AT_ONCE else END
    else:
        rows = list(voted.filter(pk__lte=seat.released).order_by("-pk")[:AT_ONCE])
        take(seat, [pair for _, pair in rows])
        seat.released = rows[-1][0] - 1 if len(rows) == AT_ONCE else 0
    seat.save()
