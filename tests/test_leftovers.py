import json
import zipfile

import pytest
from django.apps import apps
from django.core.management import call_command

from annotations import leftovers
from annotations.catalogue.removal import delete_catalogue
from annotations.leftovers import sweep_leftovers
from annotations.operations.backups import MANIFEST
from annotations.publishing.approving import decide
from annotations.publishing.proposals import Review
from annotations.studies.lifecycle import delete_study
from annotations.studies.models import Assignment, Vote
from tests.cast import cast, make_study, vote_all

BULKY = ("product", "rewrite", "pair", "assignment", "vote", "decision")


def sizes():
    return {name: apps.get_model("annotations", name).objects.count() for name in BULKY}


@pytest.fixture
def studies(admin, rater):
    made = [make_study(size, raters=[rater]) for size in (1, 2, 4, 8, 16)]
    for study in made:
        vote_all(study, rater)
        for product in study.batch.products.all():
            decide(review=Review(study.candidate), sku=product.sku, action="reject", user=admin)
    return made


def delete(study):
    catalogue = study.batch.catalogue
    delete_study(study=study, confirmation=study.name, by=None)
    delete_catalogue(catalogue=catalogue)


def test_the_sweeper_removes_exactly_the_rows_whose_owner_is_gone(studies, monkeypatch):
    monkeypatch.setattr(leftovers, "AT_ONCE", 7)
    for at in (0, 2, 4):
        delete(studies[at])
    assert sizes() == dict.fromkeys(BULKY, 31)
    sweep_leftovers()
    assert sizes() == dict.fromkeys(BULKY, 2 + 8)


def test_an_owner_that_is_committed_meanwhile_keeps_its_rows(studies, monkeypatch):
    monkeypatch.setattr(leftovers, "_lost_owners", lambda key: key.related_model.objects.values_list("pk", flat=True))
    sweep_leftovers()
    assert sizes() == dict.fromkeys(BULKY, 31)


def test_leftovers_are_out_of_reach(studies, admin, rater, api_of):
    study = studies[0]
    card, decision, pk = Assignment.objects.get(seat__study=study), study.batch.catalogue.decisions.get(), study.pk
    delete(study)
    study.pk = pk
    assert (cast(study, rater, card, "same", revision=2), Vote.objects.count()) == ("unknown", 31)
    assert api_of(admin).post(f"/api/decisions/{decision.pk}/withdraw/").status_code == 404


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_no_leftovers_for_a_new_owner_of_the_same_id_to_inherit(studies, tmp_path):
    delete(studies[-1])
    call_command("backup", tmp_path / "backup.zip")
    rows = json.loads(zipfile.ZipFile(tmp_path / "backup.zip").read(MANIFEST))["rows"]
    assert {name: rows[f"annotations_{name}"] for name in BULKY} == dict.fromkeys(BULKY, 15)
