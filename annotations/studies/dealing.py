"""Dealing pairs to a rater. docs/architecture.md explains the two cursors."""

import math
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from annotations.accounts.models import User
from annotations.studies.mixing import assign
from annotations.studies.models import (
    END,
    ROUND,
    Assignment,
    Pair,
    PairKind,
    Purpose,
    Seat,
    Standing,
    Study,
    StudyState,
)
from annotations.studies.pool import LEASE, has_room, lapse, lock_study, take

HAND = 24
KEPT = 2  # the pair on a rater's screen and the next one are never taken from them


@dataclass(frozen=True)
class Hand:
    study: Study
    state: str  # the study's; or "waiting" while other raters hold what is left; or "finished"
    done: int
    left: int = 0
    cards: list[Assignment] = field(default_factory=list)


@transaction.atomic
def deal(*, study_id: int, rater: User) -> Hand:
    """Top up the rater's hand, renew its lease, and return all of it in the order to show."""
    study = lock_study(study_id)
    seat = Seat.objects.get(study=study, rater=rater)
    seat.recalled = False
    is_open = study.state == StudyState.OPEN and seat.may_hold
    if is_open and _top_up(study, seat) < KEPT and _recall_spares(study, seat):
        _top_up(study, seat)

    unanswered = list(_unanswered(seat).select_related("pair"))
    cards = [card for card in unanswered if card.state == Standing.HELD] if is_open else []
    if cards:
        seat.lease_until = timezone.now() + LEASE
    seat.save()
    done = seat.dealt + seat.extras - sum(card.purpose != Purpose.PRACTICE for card in unanswered)
    if cards:
        return Hand(study, study.state, done, _left(study, seat, cards), cards)
    if is_open:
        return Hand(study, "waiting" if _held_by_others(study, seat).exists() else "finished", done)
    if study.state == StudyState.OPEN and not seat.excluded:
        return Hand(study, "waiting", done)
    return Hand(study, "finished" if seat.excluded else study.state, done)


def _unanswered(seat: Seat) -> QuerySet[Assignment]:
    return Assignment.objects.filter(seat=seat, state__in=(Standing.HELD, Standing.LAPSED)).order_by("pk")


def _top_up(study: Study, seat: Seat) -> int:
    """Fill the hand, first with the seat's own lapsed assignments. Returns its size."""
    rows = list(_unanswered(seat).values_list("pk", "state", "purpose", "pair", "pair__taken"))
    held = sum(state == Standing.HELD for _, state, *_ in rows)
    revived = [
        (pk, pair if purpose == Purpose.REAL else None)
        for pk, state, purpose, pair, taken in rows
        if state == Standing.LAPSED and (purpose != Purpose.REAL or has_room(study, taken))
    ][: max(HAND - held, 0)]
    if revived:
        Assignment.objects.filter(pk__in=[pk for pk, _ in revived]).update(state=Standing.HELD)
        take(seat, [pair for _, pair in revived if pair])
    held += len(revived)

    is_first = seat.turn < 0
    pairs = _reopened_pairs(study, seat, HAND - held)
    pairs += _pairs_in_turn(study, seat, HAND - held - len(pairs))
    if pairs:
        take(seat, [pair for pair, _ in pairs])
        assign(study, seat, pairs, with_practice=is_first)
    return held + len(pairs)


def _pairs_in_turn(study: Study, seat: Seat, wanted: int) -> list[tuple[int, str | None]]:
    if wanted <= 0 or seat.turn == END:
        return []
    ahead = study.pairs.filter(kind=PairKind.REAL, turn__gt=seat.turn, turn__lt=_turn_limit(study))
    rows = list(_new_to(seat, ahead).order_by("turn").values_list("pk", "image__picture", "turn")[:wanted])
    seat.turn = rows[-1][2] if len(rows) == wanted else END
    return [row[:2] for row in rows]


def _reopened_pairs(study: Study, seat: Seat, wanted: int) -> list[tuple[int, str | None]]:
    """Pairs that returned to the pool behind the seat's turn. Those ahead of it come up in their turn."""
    newest = (study.reopenings + 1) * ROUND - 1
    if wanted <= 0 or seat.reopening >= newest:
        return []
    behind = study.pairs.filter(reopening__gt=seat.reopening, turn__lte=min(seat.turn, _turn_limit(study) - 1))
    rows = _new_to(seat, behind).order_by("reopening").values_list("pk", "image__picture", "reopening")
    found = list(rows[:wanted])
    seat.reopening = found[-1][2] if len(found) == wanted else newest
    return [row[:2] for row in found]


def _turn_limit(study: Study) -> int:
    return study.votes_per_pair * ROUND if study.votes_per_pair else END


def _new_to(seat: Seat, pairs: QuerySet[Pair]) -> QuerySet:
    # A scalar subquery is always one index probe a row. PostgreSQL may turn NOT EXISTS into a scan of the seat's past.
    own = Assignment.objects.filter(pair=OuterRef("pk"), seat=seat, purpose=Purpose.REAL).values("pk")
    return pairs.alias(own=Subquery(own)).filter(own__isnull=True)


def _held_by_others(study: Study, seat: Seat) -> QuerySet[Assignment]:
    """Leases on pairs that this seat could still vote on."""
    if study.votes_per_pair is None:
        return Assignment.objects.none()
    others = study.seats.exclude(pk=seat.pk).filter(lease_until__isnull=False)
    held = Assignment.objects.filter(seat__in=others, state=Standing.HELD, purpose=Purpose.REAL)
    own = Assignment.objects.filter(pair=OuterRef("pair"), seat=seat, purpose=Purpose.REAL)
    return held.alias(own=Subquery(own.exclude(state=Standing.LAPSED).values("pk"))).filter(
        own__isnull=True, pair__taken__lte=study.votes_per_pair
    )


def _recall_spares(study: Study, seat: Seat) -> bool:
    """Take back half of what another rater has only prefetched, so that nobody runs dry while pairs lie unseen."""
    wanted = _held_by_others(study, seat)
    for holder, _ in wanted.values_list("seat").annotate(count=Count("pk")).order_by("-count")[:5]:
        hand = Assignment.objects.filter(seat=holder, state=Standing.HELD).order_by("pk")
        unseen = list(hand.values_list("pk", flat=True))[KEPT:]
        if spare := sorted(wanted.filter(pk__in=unseen).values_list("pk", flat=True)):
            lapse(study, Seat.objects.get(pk=holder), Assignment.objects.filter(pk__in=spare[len(spare) // 2 :]))
            return True
    return False


def _left(study: Study, seat: Seat, cards: list[Assignment]) -> int:
    """About how many more pairs this rater will see, the hand included."""
    undealt = study.pair_count - seat.dealt
    if study.votes_per_pair:
        pool = study.seats.aggregate(taken=Sum("taken"), raters=Count("pk", filter=Q(lease_until__isnull=False)))
        needed = max(study.pair_count * study.votes_per_pair - pool["taken"], 0)
        undealt = min(undealt, math.ceil(needed / pool["raters"]))
    return sum(card.purpose != Purpose.PRACTICE for card in cards) + int(undealt * (1 + study.check_rate))
