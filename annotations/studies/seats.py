"""A study's raters: inviting them, and watching their progress."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

from annotations.accounts.links import current_link
from annotations.accounts.models import User
from annotations.accounts.people import add_person
from annotations.errors import Refusal
from annotations.studies.models import Assignment, Choice, Purpose, Seat, Standing, Study, StudyState

MAX_INVITATIONS = 1000


def seat_rater(*, study: Study, rater: User) -> Seat:
    if study.state == StudyState.CLOSED:
        raise Refusal(f"{study} is closed.")
    return Seat.objects.get_or_create(study=study, rater=rater)[0]


@transaction.atomic
def invite(*, study: Study, names: Iterable[str]) -> list[tuple[User, str | None]]:
    """Seat each person, with a new account if need be. Those who have no password get a sign-in link."""
    names = [name for name in names if name.strip()]
    if not 1 <= len(names) <= MAX_INVITATIONS:
        raise Refusal(f"Give 1 to {MAX_INVITATIONS:,} names or email addresses.")
    people = list(dict.fromkeys(add_person(name=name) for name in names))
    for person in people:
        seat_rater(study=study, rater=person)
    return [(person, None if person.has_usable_password() else current_link(person)) for person in people]


def seats_with_progress(study: Study) -> list[Seat]:
    """Each has `votes`, `skips` and `last_vote_at`."""
    seats = list(study.seats.select_related("rater").order_by("pk"))
    measures = {
        "votes": Count("pk", filter=Q(purpose=Purpose.REAL, state=Standing.VOTED)),
        "skips": Count("pk", filter=Q(purpose=Purpose.REAL, state=Standing.PASSED)),
        "last_vote_at": Max("voted_at"),
    }
    # Grouped without a join, which would sort every vote together with its rater's columns.
    rows = Assignment.objects.filter(seat__in=seats).values_list("seat").annotate(**measures)
    progress = {seat: dict(zip(measures, values, strict=True)) for seat, *values in rows}
    for seat in seats:
        vars(seat).update(progress.get(seat.pk, {"votes": 0, "skips": 0, "last_vote_at": None}))
    return seats


def flags(study: Study) -> QuerySet[Assignment]:
    flagged = Assignment.objects.filter(seat__study=study, state=Standing.PASSED, choice=Choice.FLAG)
    return flagged.select_related("pair", "seat__rater").order_by("flag_reviewed", "-voted_at")


def review_flag(*, flag: Assignment) -> None:
    flag.flag_reviewed = True
    flag.save(update_fields=["flag_reviewed"])
