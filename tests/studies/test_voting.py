import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotations.studies.lifecycle import close_study
from annotations.studies.models import Assignment, Study, Vote
from annotations.studies.pool import expire_leases
from tests.cast import cast, hand_of, make_study
from tests.studies.invariants import check_counts


@pytest.fixture
def study(rater):
    return make_study(8, raters=[rater])


@pytest.fixture
def card(study, rater):
    return hand_of(study, rater)[0]


def history(card):
    return list(card.votes.order_by("revision").values_list("choice", flat=True))


def send(api, study, *votes, **fields):
    return api.post(f"/api/rating/{study.pk}/", {"votes": list(votes), **fields}, format="json")


@pytest.mark.parametrize(("side", "opposite"), [("left", "right"), ("right", "left")])
def test_the_score_is_about_the_title_and_not_the_side(study, rater, api_of, side, opposite):
    api = api_of(rater)
    cards = send(api, study).json()["hand"]["cards"]
    send(api, study, *({"card": card["id"], "choice": side} for card in cards))
    scores = [Assignment.objects.get(token=card["id"]).score for card in cards]
    assert scores == [1 if card[side].startswith("Kettle") else -1 for card in cards]
    assert scores == [1 if card[opposite].startswith("Hot Sale") else -1 for card in cards]
    assert sum(scores) == 0


def test_a_resent_vote_is_stored_once(study, rater, card):
    assert [cast(study, rater, card, "left") for _ in range(3)] == ["stored"] * 3
    assert history(card) == ["left"]


def test_another_choice_under_the_same_revision_is_refused(study, rater, card):
    cast(study, rater, card, "left")
    assert cast(study, rater, card, "right") == "conflict"
    assert history(card) == ["left"]


def test_each_change_is_kept_and_the_highest_revision_stands(study, rater, card):
    sent = [("left", 1), ("same", 3), ("undo", 2)]
    statuses = [cast(study, rater, card, choice, revision=revision) for choice, revision in sent]
    card.refresh_from_db()
    assert statuses == ["stored", "stored", "superseded"]
    assert (history(card), card.score) == (["left", "undo", "same"], 0)
    check_counts(study)


def test_an_undone_vote_stops_counting_and_its_pair_comes_first(study, rater, card):
    cast(study, rater, card, "good")
    cast(study, rater, card, "undo", revision=2)
    assert not Assignment.objects.counted().exists()
    assert hand_of(study, rater)[0] == card


def test_closing_keeps_votes_on_their_way_but_freezes_the_rest(study, rater):
    answered, in_outbox = hand_of(study, rater)[:2]
    cast(study, rater, answered, "good")
    close_study(study=study)
    assert cast(study, rater, answered, "bad", revision=2) == "closed"
    for revision, choice in enumerate(["good", "undo", "bad"], 1):
        assert cast(study, rater, in_outbox, choice, revision=revision) == "stored"
    assert list(Assignment.objects.counted().order_by("pk").values_list("score", flat=True)) == [1, -1]
    assert len(history(answered)) == 2


def test_reasons_comments_and_time_are_stored(study, rater, card, api_of):
    notes = {"tags": ["Fluency"], "comment": "naïve 🙂", "suggestion": "Kettle, Blue", "milliseconds": 1234}
    assert send(api_of(rater), study, {"card": card.token, "choice": "same", **notes}).status_code == 200
    assert Vote.objects.values(*notes).get() == notes
    assert Assignment.objects.counted().values(*notes).get() == notes


@pytest.mark.parametrize(
    "fields",
    [{"choice": "good"}, {"revision": 0}, {"revision": 2**63}, {"tags": ["?"]}, {"comment": "\0"}, {"card": "7"}],
)
def test_a_bad_ballot_is_refused_by_name(study, rater, card, api_of, fields):
    response = send(api_of(rater), study, {"card": card.token, "choice": "left", **fields})
    assert response.status_code == 400
    assert next(iter(fields)) in response.content.decode()
    assert not Vote.objects.exists()


def test_nobody_votes_on_another_raters_card(study, card, outsider, api_of):
    ballot = {"card": card.token, "choice": "left"}
    assert send(api_of(outsider), study, ballot).status_code == 404
    study.seats.create(rater=outsider)
    receipts = send(api_of(outsider), study, ballot, {**ballot, "card": uuid.uuid4()}).json()["receipts"]
    assert receipts == ["unknown", "unknown"]
    assert not Vote.objects.exists()


def test_an_outbox_is_not_emptied_under_someone_elses_sign_in(study, rater, card, outsider, api_of):
    study.seats.create(rater=outsider)
    assert send(api_of(outsider), study, {"card": card.token, "choice": "left"}, rater=rater.pk).status_code == 409


def test_a_rater_lists_only_their_own_votes(study, rater, card, outsider, api_of):
    cast(study, rater, card, "left")
    assert api_of(outsider).get(f"/api/rating/{study.pk}/votes/").status_code == 404
    assert api_of(outsider).get("/api/rating/").json()["results"] == []
    study.seats.create(rater=outsider)
    assert api_of(outsider).get(f"/api/rating/{study.pk}/votes/").json()["results"] == []
    assert [vote["choice"] for vote in api_of(rater).get(f"/api/rating/{study.pk}/votes/").json()["results"]] == [
        "left"
    ]


def test_a_plain_vote_takes_four_queries(study, rater, card, client_of):
    client, body = client_of(rater), {"votes": [{"card": str(card.token), "choice": "left"}], "deal": False}
    with CaptureQueriesContext(connection) as queries:
        assert client.post(f"/api/rating/{study.pk}/", body, "application/json").json() == {"receipts": ["stored"]}
    assert len([query for query in queries if "SAVEPOINT" not in query["sql"]]) == 4


def test_an_impossible_study_id_is_not_found(rater, card, api_of):
    vote = {"votes": [{"card": card.token, "choice": "left"}]}
    assert api_of(rater).post(f"/api/rating/{10**30}/", vote, format="json").status_code == 404
    assert api_of(rater).get(f"/api/rating/{10**30}/votes/").status_code == 404


def test_a_vote_long_after_the_close_is_kept_but_does_not_count(study, rater, card):
    close_study(study=study)
    Study.objects.update(closed_at=timezone.now() - timedelta(days=2))
    study.seats.update(lease_until=timezone.now())
    expire_leases()
    assert (cast(study, rater, card, "left"), history(card)) == ("closed", ["left"])
    assert not Assignment.objects.counted().exists()
