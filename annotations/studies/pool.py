"""The count of votes promised to each pair. Every change to it happens under the study's lock."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotations.errors import Refusal
from annotations.studies.models import ROUND, Assignment, Pair, Purpose, Seat, Standing, Study

LEASE = timedelta(minutes=10)


def lock_study(study_id: int) -> Study:
    # no_key, so that rows which merely refer to the study can still be inserted.
    locked = Study.objects.select_for_update(no_key=True).defer("guidelines", "reason_tags", "among")
    try:
        return locked.get(pk=study_id)
    except Study.DoesNotExist:
        raise Refusal("This study has just been deleted.") from None


def has_room(study: Study, taken: int) -> bool:
    return study.votes_per_pair is None or taken < study.votes_per_pair


def take(seat: Seat, pairs: list[int]) -> None:
    """Promise these pairs a vote each. The caller saves the seat."""
    seat.taken += Pair.objects.filter(pk__in=pairs).update(taken=F("taken") + 1)


def give_back(study: Study, seat: Seat, pairs: list[int]) -> None:
    """Return these pairs to the pool, numbered so that seats which have passed them find them again."""
    reopening = (study.reopenings + 1) * ROUND + F("rank")
    if returned := Pair.objects.filter(pk__in=pairs).update(taken=F("taken") - 1, reopening=reopening):
        seat.taken -= returned
        study.reopenings += 1
        study.save(update_fields=["reopenings"])


def lapse(study: Study, seat: Seat, assignments: QuerySet[Assignment]) -> None:
    """End the leases among these assignments, and save the seat. A vote that still arrives for one is kept."""
    # The row locks wait for votes in flight, whose assignments are then no longer held.
    held = list(assignments.filter(state=Standing.HELD).select_for_update().values_list("pk", "pair", "purpose"))
    Assignment.objects.filter(pk__in=[pk for pk, _, _ in held]).update(state=Standing.LAPSED)
    give_back(study, seat, [pair for _, pair, purpose in held if purpose == Purpose.REAL])
    seat.recalled = True
    seat.save()


def expire_leases() -> None:
    """Return to the pool the pairs of raters who have gone away."""
    expired = Seat.objects.filter(lease_until__lt=timezone.now())
    for seat_id, study_id in expired.values_list("pk", "study"):
        with transaction.atomic():
            study = lock_study(study_id)
            if seat := expired.filter(pk=seat_id).first():  # unless the rater came back meanwhile
                seat.lease_until = None
                lapse(study, seat, seat.assignments.all())
