import pytest
from django.core.management import call_command

from annotations.catalogue.removal import delete_catalogue
from annotations.errors import Refusal
from annotations.generation.models import Generator, Run
from annotations.generation.runs import untrained_generator
from annotations.generation.training import delete_model
from annotations.jobs.control import cancel_job, retry_job
from annotations.jobs.worker import work_once
from annotations.learning import teaching
from annotations.learning.models import Retraining
from annotations.learning.retrainings import start_retraining
from annotations.studies.exclusion import set_excluded
from annotations.studies.lifecycle import delete_study, open_study
from annotations.studies.seats import seat_rater
from benchmarks.tastes import leader
from tests.cast import make_batch, make_study, rows, vote_all
from tests.learning.shop import compared, prefers, products, retrain, voted_study


def leaders(retraining, side):
    pairs = retraining.comparison.pairs.filter(kind__in=("real", "unchanged"))
    return {leader(getattr(pair, side), pair.brand, pair.category) for pair in pairs}


def test_votes_move_a_model_to_either_taste_on_products_that_it_never_saw(batch, model, rater):
    study = voted_study(batch, model, rater, "type")
    newer = make_batch(products() + products(["Ruma", "Tovi"]), catalogue=batch.catalogue)
    first = retrain(study)
    assert (first.batch, first.novelty, first.set_aside) == (newer, "unread", 0)
    assert compared(first) == {row["id"] for row in products(["Ruma", "Tovi"])}
    assert (leaders(first, "baseline_title"), leaders(first, "candidate_title")) == ({"brand"}, {"type"})

    second = retrain(voted_study(make_batch(products(["Veld", "Orso", "Lumi"])), first.generator, rater, "brand"))
    assert (leaders(second, "baseline_title"), leaders(second, "candidate_title")) == ({"type"}, {"brand"})


def test_one_request_gives_a_draft_study_like_the_first_of_new_against_old(
    batch, model, admin, rater, outsider, api_of, run_jobs
):
    study = voted_study(batch, model, rater, votes_per_pair=2, guidelines="Think of a shopper.", reason_tags=["Ours"])
    set_excluded(seat=seat_rater(study=study, rater=outsider), excluded=True)
    api, version = api_of(admin), model.card["version"]
    ahead = api.get(f"/api/studies/{study.pk}/lessons/").json()
    assert (ahead["lessons"]["rival"], ahead["trains_anew"], ahead["obstacle"]) == (48, False, "")

    started = api.post("/api/retrainings/", {"study": study.pk, "name": "Ours"}).json()
    assert "already learning" in api.post("/api/retrainings/", {"study": study.pk}).json()["detail"]
    run_jobs()
    done = api.get(f"/api/retrainings/{started['id']}/").json()
    assert (done["lessons"]["rival"], done["set_aside"], done["held_out"], done["novelty"]) == (36, 12, 12, "untaught")
    comparison, new = Retraining.objects.get().comparison, Generator.objects.get(pk=done["generator"])
    assert (comparison.pk, comparison.state, comparison.pair_count) == (done["comparison"], "draft", 12)
    assert (comparison.candidate.generator, comparison.baselines.get().run) == (new, study.candidate)
    assert (comparison.votes_per_pair, comparison.guidelines) == (2, "Think of a shopper.")
    assert comparison.reason_tags == study.reason_tags
    assert [seat.rater for seat in comparison.seats.all()] == [rater]
    assert "Ours" not in comparison.name
    assert (new.card["preferences"], list(new.batches.all())) == (36, [batch])
    assert new.card["version"] != version


def test_a_second_retraining_counts_no_vote_twice_and_forgets_a_rater_excluded_since(batch, model, rater, outsider):
    study = voted_study(batch, model, rater, "type")
    make_batch(products(["Ruma", "Tovi"]), catalogue=batch.catalogue)
    first = retrain(study)
    again = retrain(first.comparison)
    assert again.generator.card["version"] == first.generator.card["version"]

    set_excluded(seat=study.seats.get(), excluded=True)
    seat_rater(study=study, rater=outsider)
    vote_all(study, outsider, prefers("brand"))
    assert leaders(retrain(first.comparison), "candidate_title") == {"brand"}


def test_a_later_comparison_avoids_what_taught_the_old_model(batch, model, rater):
    first = retrain(voted_study(batch, model, rater))
    open_study(study=first.comparison)
    vote_all(first.comparison, rater, prefers("type"))
    second = retrain(first.comparison)
    assert len(compared(second)) == 3
    assert compared(second) < compared(first)


@pytest.mark.parametrize("method", ["rules", "column"])
def test_a_generator_that_cannot_learn_meets_a_model_trained_without_the_compared_products(
    rater, settings, encoder, method
):
    settings.PRETRAINED_MODEL = encoder
    products = rows(40)
    study = make_study(products, raters=[rater])
    vote_all(study, rater)
    if method == "rules":
        study = voted_study(study.batch, untrained_generator(batch=study.batch, method="rules"), rater)
    newer = make_batch([{"id": row["id"], "title": row["title"]} for row in products], catalogue=study.batch.catalogue)
    retraining = retrain(study, minutes=0.01)
    assert retraining.batch == (newer if method == "rules" else study.batch)
    assert retraining.comparison.baselines.get().run.generator == study.candidate.generator
    assert (retraining.novelty, len(compared(retraining)), retraining.generator.card["titles"]) == ("unread", 10, 30)
    assert list(retraining.generator.folder.parent.iterdir()) == [retraining.generator.folder]


def test_a_model_from_elsewhere_is_not_said_to_be_new_to_the_products(batch, model_folder, rater):
    call_command("add_model", model_folder, name="Brought in")
    assert retrain(voted_study(batch, Generator.objects.get(), rater)).novelty == "unknown"


def test_what_cannot_teach_is_refused_with_its_cause(batch, rater):
    few = make_study(9, raters=[rater])
    reworded = make_study([row | {"new": "A kettle"} for row in rows(12)], raters=[rater])
    for study in (few, reworded):
        vote_all(study, rater)
    completed = voted_study(
        bare := make_batch([{"id": "a", "title": "Kettle", "brand": "Alto", "color": "Red"}]),
        untrained_generator(batch=bare, method="complete"),
        rater,
    )
    for study, cause in ((few, "there are 9"), (reworded, "there are 0.*add or drop words"), (completed, "adds words")):
        with pytest.raises(Refusal, match=cause):
            start_retraining(study=study, user=None)
    with pytest.raises(Refusal, match="time budget"):
        start_retraining(study=few, minutes=float("nan"), user=None)
    assert not Generator.objects.filter(method="model").exists()


def test_a_retry_carries_on_after_its_run_was_cancelled(batch, model, rater, run_jobs):
    retraining = start_retraining(study=voted_study(batch, model, rater), user=None)
    work_once("train")
    cancel_job(job=Run.objects.get(generator=retraining.generator).job)
    run_jobs()
    retraining.refresh_from_db()
    assert (retraining.job.state, retraining.comparison) == ("failed", None)
    assert "was stopped" in retraining.job.error

    retry_job(job=retraining.job)
    run_jobs()
    retraining.refresh_from_db()
    assert retraining.comparison.state == "draft"
    assert Run.objects.count() == 2


def test_a_cancel_while_it_learns_leaves_no_usable_model_and_a_retry_finishes(
    batch, model, rater, run_jobs, monkeypatch
):
    retraining = start_retraining(study=voted_study(batch, model, rater), user=None)
    with monkeypatch.context() as patch:
        patch.setattr(teaching, "share_folder", lambda generator: cancel_job(job=retraining.job))
        run_jobs()
    stopped = Retraining.objects.get()
    assert (stopped.job.state, stopped.generator.ready) == ("cancelled", False)

    retry_job(job=stopped.job)
    run_jobs()
    done = Retraining.objects.get()
    assert (done.held_out, done.generator.ready, done.comparison.pair_count) == (stopped.held_out, True, 12)


def test_a_deleted_study_stops_the_job_in_one_line(batch, model, rater, run_jobs):
    study = voted_study(batch, model, rater)
    retraining = start_retraining(study=study, user=None)
    delete_study(study=study, confirmation=study.name, by=None)
    run_jobs()
    retraining.job.refresh_from_db()
    assert retraining.job.error == "The study or the batch that this began with has been deleted."


def test_it_stands_in_the_way_of_no_deletion(batch, model, rater, admin, client_of):
    study = voted_study(batch, model, rater)
    retraining = retrain(study)
    for each in (study, retraining.comparison):
        delete_study(study=each, confirmation=each.name, by=None)
    delete_catalogue(catalogue=batch.catalogue)
    delete_model(generator=model)
    assert "has been deleted" in client_of(admin).get(retraining.get_absolute_url()).text
    delete_model(generator=retraining.generator)
    assert not Retraining.objects.exists()
