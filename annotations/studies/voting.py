"""Storing a vote exactly once."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from annotations.accounts.models import User
from annotations.studies.models import Assignment, Choice, Purpose, Standing, Study, Vote
from annotations.studies.pool import LEASE, give_back, has_room, lock_study, take

LEFT_SCORE = {Choice.LEFT.value: 1, Choice.SAME.value: 0, Choice.RIGHT.value: -1}  # when the candidate is on the left
GRACE = timedelta(days=1)
COUNTING = (Standing.HELD, Standing.VOTED)

# The two statements of a plain vote are SQL: through the ORM they were most of a request's time.
STAND = """
    UPDATE annotations_assignment
    SET revision = %s, choice = %s, milliseconds = %s, tags = %s, comment = %s, suggestion = %s, voted_at = %s,
        state = %s, flag_reviewed = false, score = CASE WHEN candidate_left THEN 1 ELSE -1 END * CAST(%s AS integer)
    WHERE token = %s AND state = %s AND revision < %s
        AND (SELECT rater_id = %s AND study_id = %s FROM annotations_seat WHERE id = seat_id)
    RETURNING id, (SELECT recalled FROM annotations_seat WHERE id = seat_id)
"""
APPEND = """
    INSERT INTO annotations_vote (revision, choice, milliseconds, tags, comment, suggestion, created_at, assignment_id)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
"""


@dataclass(frozen=True, slots=True)
class Ballot:
    card: uuid.UUID
    choice: str
    revision: int = 1
    milliseconds: int | None = None
    tags: Sequence[str] = ()
    comment: str = ""
    suggestion: str = ""


class Status(StrEnum):
    STORED = "stored"  # now, or by an earlier sending
    SUPERSEDED = "superseded"  # kept, but a higher revision stands
    CONFLICT = "conflict"  # this revision holds another choice; send a higher one to change it
    CLOSED = "closed"  # kept, but too late to count
    UNKNOWN = "unknown"  # not a card of this rater in this study


class Receipt(NamedTuple):
    status: Status
    hand_changed: bool = False


def record_vote(*, study_id: int, rater: User, ballot: Ballot) -> Receipt:
    """Sending the same ballot again changes nothing."""
    if ballot.choice in LEFT_SCORE:
        with transaction.atomic():  # a vote on a held card keeps the pair's count, so it needs no shared lock
            if receipt := _stand(study_id, rater, ballot, was=Standing.HELD, becomes=Standing.VOTED):
                return receipt
    if not Assignment.objects.filter(token=ballot.card, seat__rater=rater, seat__study=study_id).exists():
        return Receipt(Status.UNKNOWN)
    return _revise(study_id, rater, ballot)


@transaction.atomic
def _revise(study_id: int, rater: User, ballot: Ballot) -> Receipt:
    """Every other case: a resend, a changed or late vote, a skip, a flag, an undo."""
    study = lock_study(study_id)
    card = Assignment.objects.select_for_update(of=["self"]).select_related("seat", "pair").get(token=ballot.card)
    seat = card.seat
    if earlier := Vote.objects.filter(assignment=card, revision=ballot.revision).first():
        return Receipt(Status.STORED if earlier.choice == ballot.choice else Status.CONFLICT, seat.recalled)
    frozen = _is_frozen(study, card)
    if frozen or ballot.revision < card.revision:
        with connection.cursor() as cursor:
            cursor.execute(APPEND, [*_columns(ballot), card.pk])
        return Receipt(Status.CLOSED if frozen else Status.SUPERSEDED, seat.recalled)

    is_real = card.purpose == Purpose.REAL
    if ballot.choice != Choice.UNDO:
        becomes = Standing.VOTED if ballot.choice in LEFT_SCORE else Standing.PASSED
    elif seat.may_hold and (card.state in COUNTING or not is_real or has_room(study, card.pair.taken)):
        becomes, seat.lease_until = Standing.HELD, timezone.now() + LEASE
    else:
        becomes = Standing.LAPSED
    _stand(study_id, rater, ballot, was=card.state, becomes=becomes)
    if is_real and card.pk > seat.released and (card.state in COUNTING) != (becomes in COUNTING):
        if becomes in COUNTING:
            take(seat, [card.pair_id])
        else:
            give_back(study, seat, [card.pair_id])
    seat.save()
    return Receipt(Status.STORED, seat.recalled)


def _is_frozen(study: Study, card: Assignment) -> bool:
    """After the close, only a pair that was still unanswered takes a vote, and only while one may be on its way."""
    if not study.closed_at:
        return False
    was_answered = card.state in (Standing.VOTED, Standing.PASSED) and card.voted_at and card.voted_at < study.closed_at
    return bool(was_answered) or timezone.now() > study.closed_at + GRACE


def _stand(study_id: int, rater: User, ballot: Ballot, *, was: str, becomes: str) -> Receipt | None:
    """Make the ballot the card's standing vote, if the card is the rater's and still in the state `was`."""
    columns = _columns(ballot)
    token = ballot.card if connection.features.has_native_uuid_field else ballot.card.hex
    conditions: list[Any] = [token, str(was), ballot.revision, rater.pk, study_id]
    with connection.cursor() as cursor:
        cursor.execute(STAND, [*columns, str(becomes), LEFT_SCORE.get(ballot.choice), *conditions])
        if not (rows := cursor.fetchall()):
            return None
        ((card_id, recalled),) = rows
        cursor.execute(APPEND, [*columns, card_id])
    return Receipt(Status.STORED, bool(recalled))


def _columns(ballot: Ballot) -> list[Any]:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    tags = json.dumps(list(dict.fromkeys(ballot.tags)))
    return [ballot.revision, ballot.choice, ballot.milliseconds, tags, ballot.comment, ballot.suggestion, now]
