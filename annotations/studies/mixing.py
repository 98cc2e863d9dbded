"""Turns dealt pairs into assignments: picks their sides, and mixes in practice, checks, gold pairs and repeats."""

import secrets

from django.db.models import OuterRef, Subquery

from annotations.studies.models import Assignment, PairKind, Purpose, Seat, Standing, Study

BLOCK = 8
CONTROLS = (Purpose.CHECK, Purpose.GOLD, Purpose.REPEAT)
REPEAT_GAP, REPEAT_WINDOW = 10, 50

random = secrets.SystemRandom()  # nothing that a rater could learn predicts a side


def assign(study: Study, seat: Seat, pairs: list[tuple[int, str | None]], *, with_practice: bool) -> None:
    """Store an assignment for each (pair, picture). The caller saves the seat."""
    cards = [_card(study, seat, Purpose.REAL, pair, picture, _next_side(seat)) for pair, picture in pairs]
    seat.dealt += len(cards)
    due = int(seat.dealt * study.check_rate) - int((seat.dealt - len(cards)) * study.check_rate)
    for _ in range(due):
        if control := _next_control(study, seat, cards):
            cards.insert(random.randrange(len(cards) + 1), control)
            seat.extras += 1
    Assignment.objects.bulk_create([*(_practice(study, seat) if with_practice else []), *cards])


def _card(study: Study, seat: Seat, purpose: str, pair: int, picture: str | None, left: bool) -> Assignment:
    """An open study always shows the candidate on the right."""
    return Assignment(
        seat_id=seat.pk, pair_id=pair, purpose=purpose, picture=picture or "", candidate_left=left and study.blind
    )


def _next_side(seat: Seat) -> bool:
    """In each shuffled block, the candidate is on the left as often as on the right."""
    sides = seat.sides or "".join(random.sample("LR" * (BLOCK // 2), BLOCK))
    seat.sides = sides[1:]
    return sides[0] == "L"


def _practice(study: Study, seat: Seat) -> list[Assignment]:
    """The pairs that the admin marked for practice, or else the built-in ones."""
    rows = list(
        study.pairs.filter(kind=PairKind.PRACTICE).order_by("turn").values_list("pk", "image__picture", "product")
    )
    chosen = [row for row in rows if row[2]] or rows
    return [_card(study, seat, Purpose.PRACTICE, pair, picture, random.random() < 0.5) for pair, picture, _ in chosen]


def _next_control(study: Study, seat: Seat, cards: list[Assignment]) -> Assignment | None:
    """The three kinds take turns, and one that has run out passes its turn on."""
    for turn in range(seat.extras, seat.extras + len(CONTROLS)):
        purpose = CONTROLS[turn % len(CONTROLS)]
        pending = [card.pair_id for card in cards if card.purpose == purpose]
        if card := (_repeat if purpose == Purpose.REPEAT else _known_answer)(study, seat, purpose, pending):
            return card
    return None


def _known_answer(study: Study, seat: Seat, purpose: str, pending: list[int]) -> Assignment | None:
    shown = Assignment.objects.filter(pair=OuterRef("pk"), seat=seat, purpose=purpose).values("pk")
    unseen = study.pairs.filter(kind=purpose).alias(shown=Subquery(shown)).filter(shown__isnull=True)
    row = unseen.exclude(pk__in=pending).order_by("turn").values_list("pk", "image__picture").first()
    return _card(study, seat, purpose, *row, random.random() < 0.5) if row else None


def _repeat(study: Study, seat: Seat, purpose: str, pending: list[int]) -> Assignment | None:
    """A pair that the rater voted on a while ago, with the sides swapped."""
    voted = Assignment.objects.filter(seat=seat, state=Standing.VOTED).order_by("-pk")
    recent = list(voted.values_list("pair", "picture", "candidate_left", "purpose")[REPEAT_GAP:REPEAT_WINDOW])
    repeats = Assignment.objects.filter(seat=seat, purpose=purpose, pair__in=[row[0] for row in recent])
    used = {*pending, *repeats.values_list("pair", flat=True)}
    if choices := [row for row in recent if row[3] == Purpose.REAL and row[0] not in used]:
        pair, picture, was_left, _ = random.choice(choices)
        return _card(study, seat, purpose, pair, picture, not was_left)
    return None
