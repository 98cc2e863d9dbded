"""Real threads on a real database, which CI runs on PostgreSQL and on SQLite."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest
from django.db import connection
from django.db.models import Max

from annotations.jobs.worker import work_once
from annotations.leftovers import sweep_leftovers
from annotations.studies import preparing
from annotations.studies.dealing import deal
from annotations.studies.design import create_study
from annotations.studies.exclusion import set_excluded
from annotations.studies.lifecycle import delete_study
from annotations.studies.models import Pair, Study, Vote
from tests.cast import cast, hand_of, make_batch, make_raters, make_run, make_study, rows, vote_all
from tests.studies.invariants import check_counts, votes_per_pair

pytestmark = pytest.mark.django_db(transaction=True)


def together(*tasks):
    start = Barrier(len(tasks))

    def run(task):
        start.wait()
        try:
            return task()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(run, tasks))


def test_no_pair_is_handed_out_beyond_its_votes():
    raters = make_raters(8)
    study = make_study(40, raters=raters, votes_per_pair=3)
    together(*[lambda rater=rater: [hand_of(study, rater) for _ in range(3)] for rater in raters])
    assert set(study.pairs.values_list("taken", flat=True)) == {3}
    check_counts(study)


def test_twenty_raters_lose_and_double_no_vote():
    raters = make_raters(20)
    study = make_study(60, raters=raters, votes_per_pair=3)

    def rate(rater):
        sent = []
        while cards := deal(study_id=study.pk, rater=rater).cards:
            assert [cast(study, rater, cards[0], "left") for _ in range(2)] == ["stored", "stored"]
            sent.append(cards[0].pk)
            assert study.pairs.aggregate(most=Max("taken"))["most"] <= 3
            connection.close()  # as a request does, so that twenty threads share the pool
        return sent

    sent = together(*[lambda rater=rater: rate(rater) for rater in raters])
    assert sorted(Vote.objects.values_list("assignment", flat=True)) == sorted(card for own in sent for card in own)
    assert list(votes_per_pair(study).values()) == [3] * 60
    check_counts(study)


def test_one_vote_sent_from_many_tabs_is_stored_once(rater):
    study = make_study(10, raters=[rater])
    cards = hand_of(study, rater)
    statuses = together(*[lambda: {cast(study, rater, card, "left") for card in cards}] * 6)
    assert statuses == [{"stored"}] * 6
    assert Vote.objects.count() == 10


def test_excluding_a_rater_in_mid_vote_keeps_the_counts():
    raters = make_raters(3)
    study = make_study(60, raters=raters, votes_per_pair=2)
    seat = study.seats.get(rater=raters[0])
    together(
        *[lambda rater=rater: vote_all(study, rater) for rater in raters],
        lambda: [set_excluded(seat=seat, excluded=turn % 2 == 0) for turn in range(9)],
    )
    for rater in raters:
        vote_all(study, rater)
    assert list(votes_per_pair(study).values()) == [2] * 60
    check_counts(study)


def test_a_study_can_be_deleted_while_its_job_writes(monkeypatch):
    study = create_study(candidate=make_run(make_batch(rows(3))), user=None)
    writing, insert_rows = Event(), preparing.insert_rows

    def insert_slowly(*arguments):
        writing.set()
        time.sleep(0.3)
        insert_rows(*arguments)

    monkeypatch.setattr(preparing, "insert_rows", insert_slowly)
    together(lambda: work_once("io"), lambda: writing.wait(30) and delete_study(study=study, by=None))
    assert not Study.objects.exists()
    sweep_leftovers()
    assert not Pair.objects.exists()
