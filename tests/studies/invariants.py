from collections import Counter

from annotations.studies.models import Assignment


def check_counts(study):
    """The queue's counters equal what the assignments say, and each standing vote is a stored revision."""
    cards = list(Assignment.objects.filter(seat__study=study).select_related("seat").prefetch_related("votes"))
    counting = [c for c in cards if c.purpose == "real" and c.state in ("held", "voted") and c.pk > c.seat.released]
    assert all(card.seat.may_hold for card in cards if card.state == "held")
    assert +Counter(dict(study.pairs.values_list("pk", "taken"))) == Counter(card.pair_id for card in counting)
    assert +Counter(dict(study.seats.values_list("pk", "taken"))) == Counter(card.seat_id for card in counting)
    for card in cards:
        assert (card.score is not None) == (card.state == "voted")
        if card.revision:
            assert {vote.revision: vote.choice for vote in card.votes.all()}[card.revision] == card.choice


def votes_per_pair(study):
    return Counter(Assignment.objects.counted().filter(seat__study=study).values_list("pair", flat=True))
