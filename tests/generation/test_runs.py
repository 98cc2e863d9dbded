import pytest

import rewriter
from annotations.accounts.models import AuditEntry
from annotations.errors import Refusal
from annotations.generation import runs
from annotations.generation.models import Generator, Run
from annotations.generation.runs import delete_run
from annotations.jobs.work import Work
from tests.cast import make_batch, make_run, make_study, rows


def test_a_run_stores_what_the_library_writes(admin, api_of, run_jobs):
    api, products = api_of(admin), rows(3)
    run = api.post("/api/runs/", {"batch": make_batch(products).pk, "method": "rules"}).json()
    run_jobs()
    rules = rewriter.load("rules")
    wanted = rules.rewrite([rewriter.Product(row["title"], row["brand"], row["category"]) for row in products])
    stored = api.get(f"/api/runs/{run['id']}/rewrites/").json()["results"]
    assert [(row["id"], row["generated"]) for row in stored] == [(f"p{at}", new.text) for at, new in enumerate(wanted)]
    assert list(Run.objects.values_list("ready", "changed", "version")) == [(True, 3, rules.version)]


def test_titles_in_a_column_are_cleaned_and_an_empty_cell_keeps_the_original(db):
    products = [{"id": "1", "title": "A B", "new": "B &amp;  A"}, {"id": "2", "title": "C D", "new": ""}]
    run = make_run(make_batch(products))
    assert list(run.rewrites.order_by("product").values_list("text", "changed")) == [("B & A", True), ("C D", False)]


def test_an_unknown_column_is_refused_with_those_that_exist(admin, api_of):
    response = api_of(admin).post("/api/runs/", {"batch": make_batch(rows(1)).pk, "column": "gpt"})
    assert (response.status_code, response.json()["detail"][-11:]) == (400, "new, other.")


def test_a_run_in_pieces_covers_every_product_once(db, monkeypatch):
    batch = make_batch(rows(20))
    monkeypatch.setattr(runs, "FIRST_CHUNK", 1)
    monkeypatch.setattr(Work, "should_yield", lambda work: True)
    run = make_run(batch)
    assert (run.total, run.changed, run.rewrites.count()) == (20, 20, 20)


def test_titles_that_a_study_uses_cannot_be_deleted(db):
    study = make_study(1, against=("other",))
    for run in (study.candidate, study.baselines.get().run):
        with pytest.raises(Refusal, match="Delete the study first"):
            delete_run(run=run)


def test_short_titles_get_the_completer_recommended(admin, client_of):
    batch = make_batch([{"id": at, "title": "Alpine", "brand": "Norvella", "category": "Beanies"} for at in range(5)])
    assert 'value="complete" selected' in client_of(admin).get(f"/batches/{batch.pk}/advice/").text


def test_the_largest_page_of_rewrites_can_be_read(admin, api_of):
    run = make_run(make_batch(rows(1000)))
    assert len(api_of(admin).get(f"/api/runs/{run.pk}/rewrites/?page_size=1000").json()["results"]) == 1000


@pytest.mark.parametrize("by_api", [False, True])
def test_deleting_a_run_or_a_model_is_recorded(admin, api_of, client_of, by_api):
    run, model = make_run(make_batch(rows(1))), Generator.objects.create(name="Old", method="model", folder_name="old")
    for path in (f"runs/{run.pk}", f"generators/{model.pk}"):
        api_of(admin).delete(f"/api/{path}/") if by_api else client_of(admin).post(f"/{path}/delete/")
    assert list(AuditEntry.objects.order_by("pk").values_list("user", "action")) == [
        (admin.pk, "Deleted the titles by Column “new” for products.csv"),
        (admin.pk, "Deleted the model Old"),
    ]
