from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.accounts.models import AuditEntry
from annotations.errors import Refusal
from annotations.leftovers import sweep_leftovers
from annotations.studies import preparing
from annotations.studies.cards import show_hand
from annotations.studies.controls import mark_pair
from annotations.studies.dealing import deal
from annotations.studies.design import create_study
from annotations.studies.lifecycle import close_study, delete_study, open_study, outlook
from annotations.studies.models import Assignment, Pair, Vote
from annotations.studies.sampling import choose, rank_of
from benchmarks.harness import finish_jobs
from tests.cast import make_batch, make_run, make_study, rows, vote_all


def order_of(study):
    return list(study.pairs.order_by("rank").values_list("sku", flat=True))


def test_a_seed_fixes_the_sample_and_its_order(db):
    first, again, other = (make_study(40, sample_size=10, seed=seed) for seed in (1, 1, 2))
    assert len(order_of(first)) == 10
    assert order_of(first) == order_of(again) != order_of(other)


def test_preparing_in_pieces_gives_the_same_pairs(db, monkeypatch):
    whole = make_study(25)
    monkeypatch.setattr(preparing, "CHUNK", 4)
    monkeypatch.setattr(preparing.Work, "should_yield", lambda work: work.job.kind == "prepare_study")
    in_pieces = make_study(25)
    assert (in_pieces.pair_count, order_of(in_pieces)) == (25, order_of(whole))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=200), st.integers(1, 200), st.integers(0, 99))
def test_a_stratified_sample_gives_each_category_its_share(categories, size, seed):
    size = min(size, len(categories))
    chosen = choose(np.random.default_rng(seed), np.array(categories), size, "stratified")
    assert len(set(chosen)) == size
    drawn = Counter(categories[at] for at in chosen)
    assert all(abs(drawn[name] - count * size / len(categories)) < 1 for name, count in Counter(categories).items())


@given(st.integers(1, 60), st.integers(1, 5))
def test_ranks_are_a_permutation(size, count):
    ranks = [rank_of(place=at, size=size, baseline=b, baselines=count) for at in range(size) for b in range(count)]
    assert sorted(ranks) == list(range(size * count))


def test_variants_give_one_pair_for_each_distinct_title_in_one_cluster(db):
    products = [{**row, "item_group_id": group} for row, group in zip(rows(5), ["g", "g", "g", "", ""], strict=True)]
    products[1]["title"] = products[0]["title"]
    clusters = dict(make_study(products).pairs.values_list("sku", "cluster"))
    assert sorted(clusters) == ["p0", "p2", "p3", "p4"]
    assert clusters["p0"] == clusters["p2"]
    assert len(set(clusters.values())) == 3


def test_a_draft_says_what_it_will_take(db):
    study = make_study(10, against=(None, "other"), opened=False)
    plan = outlook(study)
    assert (study.pair_count, plan.without_image, plan.votes, plan.seconds) == (20, 20, 60, 360)


def test_title_sources_must_be_distinct_runs_of_one_batch(db):
    run, elsewhere = make_run(make_batch(rows(2))), make_run(make_batch(rows(3)))
    for baselines, cause in [([run], "themselves"), ([elsewhere], "another batch"), ([], "Choose 1 to")]:
        with pytest.raises(Refusal, match=cause):
            create_study(candidate=run, baselines=baselines, user=None)


def test_a_study_with_nothing_to_vote_on_does_not_open(db):
    study = make_study([{"id": "1", "title": "Kettle", "new": "Kettle"}], opened=False)
    with pytest.raises(Refusal, match="nothing to vote on"):
        open_study(study=study)


def test_controls_are_mixed_in_at_the_set_rate_and_stay_out_of_gsb(rater):
    study = make_study(122, raters=[rater], check_rate=0.1, opened=False)
    for pair in study.pairs.filter(kind="real")[:2]:
        mark_pair(pair=pair, kind="gold", expected=1)
    open_study(study=study)
    cards = vote_all(study, rater)
    purposes = Counter(card.purpose for card in cards)
    assert (study.pair_count, purposes["real"], purposes["gold"], len(cards)) == (120, 120, 2, 132)
    assert min(purposes["check"], purposes["repeat"]) >= 3
    assert Assignment.objects.counted().count() == 120
    real = {card.pair_id: card for card in cards if card.purpose == "real"}
    for card in cards:
        if card.purpose == "repeat":
            assert card.candidate_left != real[card.pair_id].candidate_left
        if card.purpose == "check":
            scrambled, whole = [card.pair.baseline_title, card.pair.candidate_title][:: card.pair.expected]
            assert sorted(scrambled.split()) == sorted(whole.split())
            assert scrambled != whole in [row[name] for row in rows(122) for name in ("title", "new")]


def test_practice_comes_first_with_its_answer(rater):
    study = make_study(3, raters=[rater], practice=True)
    hand = show_hand(deal(study_id=study.pk, rater=rater))
    first = hand["cards"][0]
    assert ["practice" in card for card in hand["cards"]] == [True] * 3 + [False] * 3
    assert first[first["practice"]["answer"]].startswith("Electric Kettle")
    assert (hand["done"], hand["remaining"]) == (0, 3)


def test_pairs_cannot_be_marked_once_raters_may_have_seen_them(db):
    with pytest.raises(Refusal, match="before the study opens"):
        mark_pair(pair=make_study(2).pairs.first(), kind="gold", expected=1)


def test_a_closed_study_stays_closed(rater):
    study = make_study(2, raters=[rater], votes_per_pair=1)
    vote_all(study, rater)
    close_study(study=study)
    assert not study.stopped_early
    with pytest.raises(Refusal, match="is closed"):
        open_study(study=study)


def test_deleting_votes_takes_the_typed_name_and_is_recorded(admin, rater):
    study = make_study(2, raters=[rater], name="Kettles")
    vote_all(study, rater)
    with pytest.raises(Refusal, match="type its name"):
        delete_study(study=study, confirmation="yes", by=admin)
    assert Vote.objects.count() == 2
    study.refresh_from_db()
    delete_study(study=study, confirmation="Kettles", by=admin)
    sweep_leftovers()
    assert not Pair.objects.exists()
    assert AuditEntry.objects.last().action == "Deleted the study Kettles, with 2 votes"


def test_a_study_can_show_runners_up_on_chosen_products(db):
    run = make_run(make_batch(rows(4)))
    first, second, third, _ = run.rewrites.order_by("product")
    run.rewrites.filter(pk__in=[first.pk, third.pk]).update(runners_up=["Second Choice"])
    among = [first.product_id, second.product_id]
    study = create_study(candidate=run, baselines=[], runners_up=True, among=among, practice=False, user=None)
    finish_jobs()
    pairs = study.pairs.filter(baseline__name="Runners-up").order_by("sku").values_list("kind", "baseline_title")
    assert list(pairs) == [("real", "Second Choice"), ("unchanged", second.text)]
