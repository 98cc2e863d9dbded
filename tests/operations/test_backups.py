import json
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from annotations.accounts.tokens import create_token
from annotations.operations import backups
from benchmarks.harness import MANAGE, installation
from tests.cast import cast, hand_of, make_raters, make_study, rows, vote_all
from tests.feeds.samples import image_of, zip_of

pytestmark = pytest.mark.django_db(transaction=True)

READ_BACK = """
import json
from django.test import Client
client = Client(headers={"host": "localhost", "authorization": "Bearer %s"})
print(json.dumps([client.get(url).getvalue().hex() for url in %r]))
print(client.post("/api/people/", {"name": "newcomer"}).status_code)
"""


@pytest.mark.parametrize("postgres", [False, pytest.param(True, marks=pytest.mark.postgres)])
def test_a_backup_restores_to_identical_reports_on_either_database(admin, client, tmp_path, postgres):
    raters, images = make_raters(2), ContentFile(zip_of({"a.png": image_of()}), name="images.zip")
    products = [row | {"image": "a.png", "note": 'é "\\\t🙂'} for row in rows(12)]
    study = make_study(products, raters=raters, images=images, check_rate=0.2)
    for rater, choices in zip(raters, (["good", "same"], ["good", "bad", "good"]), strict=True):
        (card, *_) = vote_all(study, rater, lambda pair, choices=choices: choices[pair.rank % len(choices)])
    for name in ("models/abc/card.json", "models/abc.training/checkpoint"):
        default_storage.save(name, ContentFile(b"{}"))
    token = create_token(user=admin, name="kept")[1]
    urls = [f"/api/studies/{study.pk}/{part}" for part in ("report/", "report/raters/", "exports/votes.csv")]
    urls += [f"/api/pictures/{card.picture}/", f"/api/batches/{study.batch_id}/original/"]
    before = [client.get(url, headers={"authorization": f"Bearer {token}"}) for url in urls]
    assert {response.status_code for response in before} == {200}
    before = [response.getvalue().hex() for response in before]

    call_command("backup", archive := tmp_path / "backup.zip")
    assert [name for name in zipfile.ZipFile(archive).namelist() if "models/" in name] == ["files/models/abc/card.json"]
    with installation(postgres=postgres) as environment:
        subprocess.run([*MANAGE, "restore", archive], env=environment, check=True)
        shell = [*MANAGE, "shell", "-v0", "-c", READ_BACK % (token, urls)]
        after, status = subprocess.check_output(shell, env=environment, text=True).splitlines()
    assert (json.loads(after), status) == (before, "201")


def test_voting_goes_on_during_a_backup_and_does_not_tear_it(rater, tmp_path, monkeypatch):
    study = make_study(24, raters=[rater])
    cards, dump_table = hand_of(study, rater), backups.dump_table
    cast(study, rater, cards.pop(), "left")

    def vote_elsewhere():
        assert not cards or cast(study, rater, cards.pop(), "left") == "stored"
        connection.close()

    def dump_after_a_vote(model, file):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(vote_elsewhere).result()
        return dump_table(model, file)

    monkeypatch.setattr(backups, "dump_table", dump_after_a_vote)
    assert backups.write_backup(path=tmp_path / "backup.zip")["rows"]["annotations_vote"] == 1
    assert len(cards) < 10


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ({"format": 2}, "has format 2 and this release reads up to 1"),
        ({"format": 1, "migration": "9999_future"}, "newer release, with the migration 9999_future"),
        ({}, "is not a titlelab backup"),
        ({"format": 1, "migration": "0001_initial"}, "This installation is in use"),
    ],
)
def test_a_restore_that_would_harm_is_refused_by_name(admin, tmp_path, manifest, cause):
    (path := tmp_path / "backup.zip").write_bytes(zip_of({backups.MANIFEST: json.dumps(manifest).encode()}))
    with pytest.raises(CommandError, match=cause):
        call_command("restore", path)


def test_a_backup_that_runs_out_of_disk_leaves_nothing(tmp_path, monkeypatch):
    def full(model, file):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(backups, "dump_table", full)
    with pytest.raises(CommandError, match="No space left"):
        call_command("backup", tmp_path / "backup.zip")
    assert not list(tmp_path.iterdir())


def test_a_file_caught_half_written_is_copied_again(tmp_path):
    upload = Path(default_storage.path(default_storage.save("uploads/one", ContentFile(b"half"))))
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        backups._add_files(archive)
        upload.write_bytes(b"half and the rest")
        backups._add_files(archive)
    backups._restore_files(zipfile.ZipFile(tmp_path / "backup.zip"))
    assert upload.read_bytes() == b"half and the rest"
