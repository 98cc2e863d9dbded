from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.db import IntegrityError
from django.utils import timezone

from annotations.studies import exclusion
from annotations.studies.dealing import HAND, KEPT, deal
from annotations.studies.exclusion import set_excluded, settle_seats
from annotations.studies.lifecycle import close_study, is_complete, open_study, pause_study
from annotations.studies.models import Assignment
from annotations.studies.pool import expire_leases
from tests.cast import cast, hand_of, make_raters, make_study, rows, vote_all
from tests.studies.invariants import check_counts, votes_per_pair

pytestmark = pytest.mark.django_db


def abandon(study, rater):
    study.seats.filter(rater=rater).update(lease_until=timezone.now() - timedelta(seconds=1))
    expire_leases()


def test_pairs_come_by_rank_with_first_votes_first():
    first, second = raters = make_raters(2)
    study = make_study(30, raters=raters)
    assert [card.pair.rank for card in hand_of(study, first)] == list(range(HAND))
    assert [card.pair.rank for card in hand_of(study, second)] == [*range(HAND, 30), *range(2 * HAND - 30)]


def test_a_pool_gives_each_pair_exactly_its_votes():
    raters = make_raters(4)
    study = make_study(30, raters=raters, votes_per_pair=2)
    assert [len(vote_all(study, rater)) for rater in raters] == [30, 30, 0, 0]
    assert set(votes_per_pair(study).values()) == {2}
    assert deal(study_id=study.pk, rater=raters[3]).state == "finished"


def test_without_a_pool_every_rater_votes_on_every_pair():
    raters = make_raters(4)
    study = make_study(30, raters=raters, votes_per_pair=None)
    assert [len(vote_all(study, rater)) for rater in raters] == [30] * 4
    assert is_complete(study)


def test_identical_titles_cost_nobody_a_vote(rater):
    products = rows(5)
    products[0]["new"] = products[0]["title"].replace(" ", "  ")  # the same once it is cleaned
    products[1]["new"] = ""
    study = make_study(products, raters=[rater])
    assert (study.pair_count, study.unchanged_count) == (3, 2)
    assert {card.pair.sku for card in vote_all(study, rater)} == {"p2", "p3", "p4"}


def test_the_database_refuses_a_second_real_assignment(rater):
    study = make_study(1, raters=[rater])
    (card,) = hand_of(study, rater)
    with pytest.raises(IntegrityError):
        Assignment.objects.create(seat=card.seat, pair=card.pair, purpose="real", candidate_left=True)


def test_a_rater_resumes_with_the_same_cards(rater):
    study = make_study(40, raters=[rater])
    before = hand_of(study, rater)
    cast(study, rater, before[0], "same")
    hand = deal(study_id=study.pk, rater=rater)
    assert hand.cards[:-1] == before[1:]
    assert (hand.done, hand.left) == (1, 39)


def test_sides_are_balanced_for_each_rater_and_differ_between_raters():
    raters = make_raters(2)
    study = make_study(64, raters=raters)
    sides = [[card.candidate_left for card in vote_all(study, rater)] for rater in raters]
    assert {sum(own[at : at + 8]) for own in sides for at in range(0, 64, 8)} == {4}
    assert sides[0] != sides[1]


def test_abandoned_pairs_reach_a_rater_who_had_finished():
    leaver, stayer = raters = make_raters(2)
    study = make_study(30, raters=raters, votes_per_pair=1)
    hand_of(study, leaver)
    assert len(vote_all(study, stayer)) == 30 - KEPT
    assert deal(study_id=study.pk, rater=stayer).state == "waiting"
    abandon(study, leaver)
    assert len(vote_all(study, stayer)) == KEPT
    assert deal(study_id=study.pk, rater=leaver).state == "finished"
    check_counts(study)


def test_a_rater_who_returns_gets_their_own_pairs_back(rater):
    study = make_study(5, raters=[rater], votes_per_pair=None)
    before = hand_of(study, rater)
    abandon(study, rater)
    assert not study.pairs.filter(taken__gt=0).exists()
    assert hand_of(study, rater) == before
    check_counts(study)


def test_prefetching_starves_nobody_and_the_holder_is_told(api_of):
    holder, other = raters = make_raters(2)
    study = make_study(10, raters=raters, votes_per_pair=1)
    cards = hand_of(study, holder)
    assert [card.pair for card in hand_of(study, other)] == [card.pair for card in cards[6:]]
    vote = {"votes": [{"card": cards[0].token, "choice": "same"}], "deal": False}
    hand = api_of(holder).post(f"/api/rating/{study.pk}/", vote, format="json").json()["hand"]
    assert [card["id"] for card in hand["cards"]] == [str(card.token) for card in cards[1:6]]
    check_counts(study)


def test_a_late_vote_is_kept_and_counts():
    slow, quick = raters = make_raters(2)
    study = make_study(1, raters=raters, votes_per_pair=1)
    (card,) = hand_of(study, slow)
    abandon(study, slow)
    vote_all(study, quick)
    assert cast(study, slow, card, "bad") == "stored"
    assert list(votes_per_pair(study).values()) == [2]
    check_counts(study)


@pytest.mark.parametrize("choice", ["skip", "flag"])
def test_a_passed_pair_goes_to_someone_else(choice):
    first, second = raters = make_raters(2)
    study = make_study(1, raters=raters, votes_per_pair=1)
    (card,) = hand_of(study, first)
    assert hand_of(study, second) == []
    cast(study, first, card, choice)
    assert hand_of(study, first) == []
    assert [each.pair for each in hand_of(study, second)] == [card.pair]


def test_excluding_a_rater_reopens_their_pairs_and_can_be_undone():
    careless, careful = raters = make_raters(2)
    study = make_study(30, raters=raters, votes_per_pair=1)
    vote_all(study, careless)
    assert hand_of(study, careful) == []
    seat = study.seats.get(rater=careless)
    set_excluded(seat=seat, excluded=True)
    assert not votes_per_pair(study)
    assert len(vote_all(study, careful)) == 30
    set_excluded(seat=seat, excluded=False)
    assert set(votes_per_pair(study).values()) == {2}
    check_counts(study)


def test_many_votes_stop_counting_at_once_and_their_pairs_return_a_stretch_at_a_time(monkeypatch):
    monkeypatch.setattr(exclusion, "AT_ONCE", 12)
    careless, careful = raters = make_raters(2)
    study = make_study(30, raters=raters, votes_per_pair=1)
    first, *_, last = vote_all(study, careless)
    seat = study.seats.get(rater=careless)
    set_excluded(seat=seat, excluded=True)
    assert (votes_per_pair(study), study.pairs.filter(taken=0).count()) == ({}, 12)
    for card in (first, last):
        cast(study, careless, card, "skip", revision=2)
    check_counts(study)
    settle_seats()
    assert len(vote_all(study, careful)) == 30

    set_excluded(seat=seat, excluded=False)
    assert (votes_per_pair(study).total(), deal(study_id=study.pk, rater=careless).state) == (58, "waiting")
    settle_seats()
    assert deal(study_id=study.pk, rater=careless).state == "finished"
    assert dict(study.pairs.values_list("pk", "taken")) == votes_per_pair(study)


def test_only_an_open_study_deals(rater):
    study = make_study(3, raters=[rater], opened=False)
    seen = [deal(study_id=study.pk, rater=rater)]
    for change in (open_study, pause_study, open_study, close_study):
        change(study=study)
        seen.append(deal(study_id=study.pk, rater=rater))
    states = [(hand.state, len(hand.cards)) for hand in seen]
    assert states == [("draft", 0), ("open", 3), ("paused", 0), ("open", 3), ("closed", 0)]
    assert study.stopped_early


def test_a_rater_meets_the_pairs_of_one_product_far_apart(rater):
    study = make_study(30, raters=[rater], against=(None, "other"))
    order = [card.pair.sku for card in vote_all(study, rater)]
    assert set(Counter(order).values()) == {2}
    assert min(order.index(sku, at + 1) - at for at, sku in enumerate(order) if sku in order[at + 1 :]) >= 29


@pytest.mark.parametrize("seed", range(6))
def test_any_history_keeps_the_counts_and_ends_with_every_vote_cast(seed, monkeypatch):
    monkeypatch.setattr(exclusion, "AT_ONCE", 1 if seed % 2 else 2000)  # so that votes arrive while a seat is unsettled
    random, raters = Random(seed), make_raters(5)
    study = make_study(30, raters=raters, votes_per_pair=2, check_rate=0.1)
    seen, skippers = {rater: [] for rater in raters}, raters[:2]
    for revision in range(1, 120):
        rater, dice = random.choice(raters), random.random()
        if dice < 0.3 or not seen[rater]:
            before = dict(study.pairs.values_list("pk", "taken"))
            seen[rater] += hand_of(study, rater)[:4]
            assert all(taken <= max(2, before[pk]) for pk, taken in study.pairs.values_list("pk", "taken"))
        elif dice < 0.85:
            choice = random.choice(["left", "same", "undo", "skip" if rater in skippers else "right"])
            cast(study, rater, random.choice(seen[rater]), choice, revision=revision)
        elif dice < 0.95:
            abandon(study, rater)
        else:
            seat = study.seats.get(rater=random.choice(skippers))
            set_excluded(seat=seat, excluded=not seat.excluded)
    check_counts(study)
    settle_seats()
    for rater in raters:
        while cards := hand_of(study, rater):
            for card in cards:
                cast(study, rater, card, "same", revision=1000)
    check_counts(study)
    assert len(votes_per_pair(study)) == 30
    assert min(votes_per_pair(study).values()) == 2
