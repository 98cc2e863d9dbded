import pytest

from annotations.errors import Refusal
from annotations.generation.models import Run
from annotations.generation.runs import delete_run
from annotations.publishing.approving import decide, decide_all, rewrite_the_rest
from annotations.publishing.models import Decision
from annotations.publishing.proposals import Review, Selection
from annotations.studies.design import create_study
from annotations.studies.lifecycle import close_study, delete_study, open_study
from annotations.studies.seats import seat_rater
from tests.cast import finish_jobs, make_batch, make_run, make_study, rows, vote_all


def approved():
    return dict(Decision.objects.approvals().values_list("sku", "text"))


def approve_all(run, study, admin, **selection):
    ruling = decide_all(review=Review(run, study), action="approve", selection=Selection(**selection), user=admin)
    finish_jobs()
    ruling.refresh_from_db()
    assert ruling.job.state == "done", ruling.job.error
    return ruling.outcome


def voted(products, rater, choose, **design):
    study = make_study(products, raters=[rater], votes_per_pair=1, **design)
    vote_all(study, rater, choose)
    close_study(study=study)
    return study


def test_voted_good_reaches_variants_and_leaves_the_rest(admin, rater):
    products = [product | {"group": ""} for product in rows(5)]
    products[0]["group"] = "g"
    products[3]["new"] += " Cordless"
    products += [products[0] | {"id": "blue"}, products[0] | {"id": "large", "new": "Large Kettle K0"}]
    study = voted(products, rater, lambda pair: {"p1": "bad", "p2": "same"}.get(pair.sku, "good"))
    decide(review=Review(study.candidate), sku="p4", action="reject", user=admin)

    assert approve_all(study.candidate, study, admin, only="good") == {"decided": 3, "flagged": 1}
    assert approved() == {"p0": products[0]["new"], "blue": products[0]["new"], "large": "Large Kettle K0"}


def test_a_win_approves_the_rest_but_for_harm_and_titles_voted_down(admin, rater):
    products = rows(160)
    study = voted(products, rater, lambda pair: "bad" if pair.category.endswith("3") else "good", sample_size=100)
    lost = study.pairs.filter(category__endswith="3").count()

    outcome = approve_all(study.candidate, study, admin)
    assert outcome == {"decided": 120, "voted_down": lost, "harmed": 40 - lost}
    assert set(approved()) == {each["id"] for each in products if not each["category"].endswith("3")}


def test_confidence_sets_the_bar(admin, rater):
    study = voted(30, rater, lambda pair: "good")
    for rewrite in study.candidate.rewrites.select_related("product"):
        rewrite.confidence = int(rewrite.product.sku[1:]) / 30
        rewrite.save()
    approve_all(study.candidate, study, admin, confidence=0.9)
    assert set(approved()) == {"p27", "p28", "p29"}


def test_without_a_win_only_votes_approve_in_bulk(admin, rater):
    study = voted(10, rater, lambda pair: "same")
    with pytest.raises(Refusal, match="has not shown a win"):
        approve_all(study.candidate, study, admin)
    with pytest.raises(Refusal, match="needs a study"):
        approve_all(study.candidate, None, admin, only="good")


def test_a_title_voted_down_in_an_earlier_study_and_batch_stays_out(admin, rater):
    earlier = voted(30, rater, lambda pair: "bad" if pair.sku == "p7" else "good")
    make_batch(rows(35), catalogue=earlier.batch.catalogue)
    run = rewrite_the_rest(study=earlier, user=admin)
    assert rewrite_the_rest(study=earlier, user=admin) == run
    finish_jobs()
    run.refresh_from_db()
    later = create_study(candidate=run, user=None, practice=False, check_rate=0, votes_per_pair=1)
    finish_jobs()
    seat_rater(study=later, rater=rater)
    open_study(study=later)
    vote_all(later, rater)

    assert approve_all(run, later, admin) == {"decided": 34, "voted_down": 1}
    decide(review=Review(run, later), sku="p7", action="approve", user=admin)
    assert len(approved()) == 35


def test_the_rest_by_a_newer_version_of_the_generator_is_shown_without_the_studys_votes(admin, rater, client_of):
    study = voted(10, rater, lambda pair: "good")
    Run.objects.filter(pk=study.candidate_id).update(version="older")
    make_batch(rows(12), catalogue=study.batch.catalogue)
    review = client_of(admin).post(f"/studies/{study.pk}/rewrite-the-rest/").url
    finish_jobs()
    page = client_of(admin).get(review)
    assert page.status_code == 200
    assert page.context["review"].study is None


def test_the_rest_of_the_studys_own_batch_is_rewritten_already(admin):
    study = make_study(10, sample_size=3)
    assert rewrite_the_rest(study=study, user=admin) == study.candidate


def test_rejecting_one_rewrite_leaves_anothers_approval_and_approving_replaces_it(admin):
    batch = make_batch(products := rows(1))
    new, other = Review(make_run(batch)), Review(make_run(batch, "other"))
    decide(review=new, sku="p0", action="approve", user=admin)
    decide(review=other, sku="p0", action="reject", user=admin)
    assert approved() == {"p0": products[0]["new"]}
    decide(review=other, sku="p0", action="approve", texts=[" Kettle &amp;\tK0 "], user=admin)
    assert approved() == {"p0": "Kettle & K0"}
    assert new.counts() == {"waiting": 1, "approved": 0, "rejected": 0}
    assert Decision.objects.count() == 3


@pytest.mark.parametrize(
    ("texts", "message"), [(["x" * 151], "limit is 150"), ([" "], "empty"), (["a", "b"], "one title")]
)
def test_a_title_that_the_platform_would_refuse_cannot_be_approved(admin, texts, message):
    with pytest.raises(Refusal, match=message):
        decide(review=Review(make_run(make_batch(rows(1)))), sku="p0", action="approve", texts=texts, user=admin)


def test_the_record_outlives_the_study_and_the_run(admin, rater, researcher, api_of):
    study = voted(3, rater, lambda pair: "good")
    run, name = study.candidate, study.name
    approve_all(run, study, admin, only="good")
    delete_study(study=study, confirmation=name, by=admin)
    delete_run(run=run)

    address = f"/api/catalogues/{run.batch.catalogue_id}/decisions/"
    first = api_of(researcher).get(address).json()["results"][0]
    assert (first["ruling"]["created_by"], first["ruling"]["basis"]) == ("admin", f"Voted Good in {name}")
    assert api_of(admin).post(f"/api/decisions/{first['id']}/withdraw/").status_code == 204
    assert set(approved()) == {"p1", "p2"}
    assert api_of(researcher).get(address, {"view": "all"}).json()["results"][0]["ended_by"]["action"] == "clear"


def test_the_api_pages_filters_and_rules_by_filter(admin, api_of):
    api, run = api_of(admin), make_run(make_batch(rows(60)))
    address = f"/api/runs/{run.pk}/review/"
    first = api.get(address).json()
    second = api.get(address, {"after": first["next"]}).json()
    assert [row["id"] for row in first["results"] + second["results"]] == [f"p{n}" for n in range(60)]
    assert second["next"] is None

    ruling = api.post(address + "many/", {"action": "reject", "search": "shelf k1"}, format="json").json()
    finish_jobs()
    assert api.get(f"/api/rulings/{ruling['id']}/").json()["outcome"] == {"decided": 11}
    assert api.post(address + "one/", {"id": "p1", "action": "approve"}, format="json").status_code == 201
    assert api.get(address).json()["counts"] == {"waiting": 49, "approved": 1, "rejected": 10}
    assert api.get(address, {"confidence": "nan"}).status_code == 400
    assert api.post(address + "one/", {"id": "none", "action": "approve"}, format="json").status_code == 400
