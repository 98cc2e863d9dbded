import shutil

import pytest
from django.core.management import call_command

from annotations.errors import Refusal
from annotations.generation.model_store import delete_folder, local_folder, share_folder
from annotations.generation.models import Generator
from annotations.generation.training import delete_model, start_training
from annotations.welcome.sample_products import sample_products
from rewriter.words import same_words
from tests.cast import make_batch
from tests.rewriter.tiny import build_tiny_encoder


@pytest.fixture
def batch(db, settings, tmp_path):
    settings.PRETRAINED_MODEL = str(build_tiny_encoder(tmp_path))
    return make_batch(list(sample_products())[:30])


def test_a_model_trained_through_the_api_reorders_and_can_be_added_again(batch, admin, api_of, run_jobs):
    api = api_of(admin)
    started = api.post("/api/generators/", {"batches": [batch.pk], "minutes": 0.05}, format="json").json()
    assert "not finished" in api.post("/api/runs/", {"batch": batch.pk, "generator": started["id"]}).json()["detail"]
    run_jobs()
    trained = Generator.objects.get()
    assert (trained.ready, trained.card["titles"], list(trained.batches.all())) == (True, 30, [batch])

    call_command("add_model", trained.folder, name="Copy")
    delete_model(generator=trained)
    copy = Generator.objects.get()
    assert list(copy.folder.parent.iterdir()) == [copy.folder]
    run = api.post("/api/runs/", {"batch": batch.pk, "generator": copy.pk}).json()
    run_jobs()
    rewrites = api.get(f"/api/runs/{run['id']}/rewrites/").json()["results"]
    assert len(rewrites) == 30
    assert all(same_words(row["title"], row["generated"]) for row in rewrites)


def test_a_pretrained_model_that_cannot_be_had_fails_the_job_in_one_line(batch, settings, tmp_path, run_jobs):
    settings.PRETRAINED_MODEL = str(tmp_path / "missing")
    generator = start_training(batches=[batch], minutes=0.05, user=None)
    run_jobs()
    generator.job.refresh_from_db()
    assert generator.job.state == "failed"
    assert settings.PRETRAINED_MODEL in generator.job.error
    assert "\n" not in generator.job.error
    assert "Unexpected" not in generator.job.error


def test_a_worker_elsewhere_gets_the_model_from_the_shared_storage(db, settings, tmp_path):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    generator = Generator.objects.create(name="Shared", method="model", folder_name="abc")
    generator.folder.mkdir(parents=True)
    (generator.folder / "weights").write_bytes(b"123")
    share_folder(generator)
    shutil.rmtree(generator.folder)
    assert (local_folder(generator) / "weights").read_bytes() == b"123"
    delete_folder(generator)
    with pytest.raises(Refusal, match="files of Shared are missing"):
        local_folder(generator)
