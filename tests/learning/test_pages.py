from annotations.learning.models import Retraining
from tests.cast import make_study
from tests.learning.shop import retrain, voted_study


def test_an_admin_starts_it_with_one_button_and_reads_what_was_learned(batch, model, admin, rater, client_of, run_jobs):
    study, client = voted_study(batch, model, rater), client_of(admin)
    form = client.get(f"/studies/{study.pk}/learn/").text
    assert "Retrain and set up the study" in form
    assert "Time budget" not in form
    assert client.post(f"/studies/{study.pk}/learn/start/", {"minutes": "soon"}).status_code == 400

    waiting = client.post(f"/studies/{study.pk}/learn/start/", {"name": "<b>Ours"}, follow=True)
    assert "Cancel" in waiting.text
    run_jobs()
    page = client.get(waiting.request["PATH_INFO"]).text
    assert "<strong>more readily</strong> puts the product type before the brand" in page
    assert "Both models did read" in page
    assert "12 more were held back" in page
    assert Retraining.objects.get().comparison.get_absolute_url() in page
    assert "<b>Ours" not in page + client.get(f"/studies/{study.pk}/learn/").text


def test_a_study_without_votes_says_what_is_missing(admin, client_of):
    page = client_of(admin).get(f"/studies/{make_study().pk}/learn/").text
    assert "at least 10 lessons, and there are 0" in page
    assert "Retrain and set up" not in page


def test_researchers_read_and_raters_reach_nothing(batch, model, rater, researcher, client_of):
    study = voted_study(batch, model, rater)
    retraining = retrain(study)
    exports = [f"/studies/{study.pk}/preferences.jsonl", f"/catalogues/{batch.catalogue_id}/preferences.jsonl"]
    pages = [f"/studies/{study.pk}/learn/", retraining.get_absolute_url(), *exports]
    api = [f"/api{path}" for path in (f"/studies/{study.pk}/lessons/", "/retrainings/", pages[1], *exports)]
    for user, status in ((researcher, 200), (rater, 403)):
        client = client_of(user)
        assert {client.get(path).status_code for path in pages + api} == {status}
        for path in (f"/studies/{study.pk}/learn/start/", "/api/retrainings/"):
            assert client.post(path, {"study": study.pk}).status_code == 403
    assert Retraining.objects.count() == 1
