"""Running a study through the pages and through the API."""

import pytest

from annotations.accounts.models import User
from annotations.studies.forms import InviteForm
from annotations.studies.models import Study
from annotations.studies.seats import invite
from tests.cast import cast, hand_of, make_batch, make_run, make_study, rows, vote_all


def test_a_whole_study_runs_through_the_api(admin, api_of, run_jobs):
    api, batch = api_of(admin), make_batch(rows(6))
    run = api.post("/api/runs/", {"batch": batch.pk, "column": "NEW"}).json()
    run_jobs()
    assert api.get(f"/api/runs/{run['id']}/plan/?difference=0.25").json()["categories"] == 4
    study = api.post("/api/studies/", {"candidate": run["id"], "practice": False, "check_rate": 0}).json()
    assert (study["blind"], study["votes_per_pair"], study["baselines"][0]["name"]) == (True, 3, "Original")
    url = f"/api/studies/{study['id']}/"
    assert "still being prepared" in api.post(f"{url}open/").json()["detail"]
    run_jobs()
    pair = api.get(f"{url}design/").json()["results"][0]
    assert api.post(f"{url}mark/", {"pair": pair["id"], "kind": "gold", "expected": 1}).json()["kind"] == "gold"
    assert api.get(f"{url}outlook/").json()["votes"] == 15
    assert api.post(f"{url}open/").json()["state"] == "open"
    (invited,) = api.post(f"{url}invite/", {"names": ["one@example.com", "ONE@example.com"]}, format="json").json()
    assert invited["only_this_machine"]

    rating = api_of(User.objects.get(pk=invited["person"]["id"]))
    first, *cards = rating.post(f"/api/rating/{study['id']}/", {}, format="json").json()["hand"]["cards"]
    votes = [{"card": card["id"], "choice": "left" if card["left"][0] == "K" else "right"} for card in cards]
    votes.append({"card": first["id"], "choice": "flag", "comment": "Wrong picture"})
    assert rating.post(f"/api/rating/{study['id']}/", {"votes": votes}, format="json").json()["hand"]["done"] == 5

    (flag,) = api.get(f"{url}flags/").json()["results"]
    api.post(f"{url}flags/review/", {"flag": flag["id"]})
    assert [(each["comment"], each["flag_reviewed"]) for each in api.get(f"{url}flags/").json()["results"]] == [
        ("Wrong picture", True)
    ]
    assert [(seat["votes"], seat["skips"]) for seat in api.get(f"{url}seats/").json()["results"]] == [(4, 1)]
    assert api.get(f"{url}report/").json()["good"] == 4
    api.post(f"{url}exclude/", {"rater": invited["person"]["id"]}, format="json")
    assert api.get(f"{url}report/").json()["good"] == 0
    assert api.post(f"{url}close/").json()["stopped_early"]
    assert api.delete(url).status_code == 400
    assert api.delete(f"{url}?confirm={study['name']}").status_code == 204


def test_the_form_makes_the_study_that_it_describes(admin, client_of, run_jobs):
    batch = make_batch(rows(8))
    run, other = make_run(batch), make_run(batch, "other")
    form = {
        "baselines": ["original", other.pk], "everyone": "on", "sample_size": 4, "sampling": "stratified",
        "visible_length": 60, "check_percent": 10, "own_tags": "Too long, Fluency", "blind": "on",
    }  # fmt: skip
    assert client_of(admin).post(f"/runs/{run.pk}/study/", form).status_code == 302
    run_jobs()
    study = Study.objects.get()
    assert (study.votes_per_pair, study.pair_count, study.check_rate, study.practice) == (None, 8, 0.1, False)
    assert study.reason_tags[-2:] == ["Both bad", "Too long"]
    assert study.pairs.filter(kind="real").values("category").distinct().count() == 4


def test_the_study_page_shows_progress_and_flags(admin, rater, client_of):
    study, client = make_study(4, raters=[rater]), client_of(admin)
    cast(study, rater, hand_of(study, rater)[0], "flag", comment="<b>broken</b>")
    vote_all(study, rater)
    progress = client.get(f"/studies/{study.pk}/progress/").text
    assert "3 of 12 votes" in progress
    assert "1 flag to review" in progress
    assert "invite at least 2 more" in progress
    assert "&lt;b&gt;broken" in client.get(f"/studies/{study.pk}/flags/").text


@pytest.mark.parametrize(("address", "warned"), [("http://127.0.0.1:8000", True), ("https://titles.example", False)])
def test_invitations_say_when_they_work_only_here(admin, client_of, settings, address, warned):
    settings.BASE_URL = address
    page = client_of(admin).post(f"/studies/{make_study(1).pk}/invite/", {"names": "one\n\ntwo"}).text
    assert page.count(f'value="{address}/sign-in/') == 2
    assert ("only on this machine" in page) == warned


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("a@example.com, b@example.com;", ["a@example.com", "b@example.com"]),
        ("Rater, First <a@example.com>; Second\tb@example.com", ["a@example.com", "b@example.com"]),
        ("Rater, First\nOne, Two, Three", ["Rater, First", "One", "Two", "Three"]),
    ],
)
def test_a_pasted_list_gives_the_people_in_it(typed, names):
    form = InviteForm({"names": typed})
    assert form.is_valid()
    assert [name.strip() for name in form.cleaned_data["names"]] == names


def test_a_second_invitation_leaves_the_first_link_working(db, client):
    ((_, first),), _ = (invite(study=make_study(1), names=["one"]) for _ in range(2))
    assert client.post(first).status_code == 302
