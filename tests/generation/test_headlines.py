"""Search ads through the same uploads, runs, trainings and commands as titles."""

import csv
import json

import pytest
from django.core.management import CommandError, call_command

from annotations.errors import Refusal
from annotations.generation.models import Generator, Run
from annotations.generation.runs import start_run, untrained_generator
from annotations.generation.training import start_training
from tests.cast import csv_of, make_batch, rows
from tests.rewriter.headlines.ads import build_tiny_t5, shop_ads

WIDE = [
    {"Ad ID": "1", "Headline 1": "Camp With Us", "Description 1": "Family tents, steel kettles and garden chairs."},
    {"Ad ID": "2", "Headline 1": "", "Description 1": "Travel lamps. " + "z" * 87},
    {"Ad ID": "3", "Headline 1": "Only a Headline", "Description 1": ""},
]
PLAIN = [{"id": f"a{n}", "title": ad.title, "description": ad.description} for n, ad in enumerate(shop_ads())]


def test_a_first_batch_gets_headlines_from_the_page_at_once(admin, client_of, run_jobs):
    batch, client = make_batch(WIDE), client_of(admin)
    advice = client.get(f"/batches/{batch.pk}/advice/").text
    assert "<dt>Description over 90</dt><dd>1</dd>" in advice
    assert "Complete short titles" not in advice
    client.post(f"/batches/{batch.pk}/generate/", {"generator": "rules", "per_ad": 3})
    run_jobs()
    run = Run.objects.get()
    assert list(run.rewrites.order_by("product_id").values_list("text", "changed", "reason")) == [
        ("Family Tents", True, "Taken from the description"),
        ("Travel Lamps", True, "Taken from the description. A description has 101 characters, and the limit is 90"),
        ("Only a Headline", False, "No description, keywords or landing page to write from"),
    ]
    page = client.get(run.get_absolute_url()).text
    second, third = run.rewrites.get(product__sku="1").runners_up
    assert f"{second} · {third}" in page
    assert "No headline yet" in page


def test_a_model_trained_through_the_api_writes_headlines(admin, api_of, run_jobs, settings, tmp_path):
    settings.PRETRAINED_HEADLINE_MODEL = build_tiny_t5(tmp_path)
    api, batch = api_of(admin), make_batch(PLAIN, choices={"kind": "headline"})
    started = api.post("/api/generators/", {"batches": [batch.pk]}, format="json").json()
    run_jobs()
    assert (started["kind"], Generator.objects.get().card["backbone"]) == ("headline", "flan-t5")
    run = api.post("/api/runs/", {"batch": batch.pk, "generator": started["id"], "per_ad": 2}).json()
    run_jobs()
    written = api.get(f"/api/runs/{run['id']}/rewrites/").json()["results"]
    assert {(row["reason"], len(row["runners_up"])) for row in written} == {("Written by the model", 1)}


def test_titles_and_headlines_are_never_mixed(db):
    ads, products = make_batch(WIDE), make_batch(rows(3), catalogue_name="Shop")
    with pytest.raises(Refusal, match="of one kind"):
        start_training(batches=[ads, products], user=None)
    with pytest.raises(Refusal, match="completer is for product titles"):
        untrained_generator(batch=ads, method="complete")
    for batch, per_ad in ((ads, 16), (ads, 0), (products, 2)):
        with pytest.raises(Refusal, match="1 to 15 headlines"):
            start_run(batch=batch, generator=untrained_generator(batch=batch, method="rules"), per_ad=per_ad, user=None)


def test_the_commands_train_rewrite_and_evaluate_a_plain_table(tmp_path, capsys):
    train, test, model, out = (str(tmp_path / name) for name in ("train.csv", "test.csv", "model", "out.csv"))
    (tmp_path / "train.csv").write_bytes(csv_of(PLAIN[:40]))
    (tmp_path / "test.csv").write_bytes(csv_of(PLAIN[38:]))
    call_command("train", train, "--out", model, "--kind", "headline", "--pretrained", build_tiny_t5(tmp_path / "t5"))
    call_command("rewrite", test, "--generator", model, "--out", out, "--headlines", "2")
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert (list(written[0]), len(written)) == (["id", "title", "generated", "generated_2"], 10)
    assert all(row["generated"] and row["generated_2"] for row in written)

    capsys.readouterr()
    call_command("evaluate", test, "--generator", model, "--json")
    result = json.loads(capsys.readouterr().out)
    assert [result[name] for name in ("ads", "removed_as_seen_in_training", "within_limit")] == [8, 2, 100]
    call_command("evaluate", test, "--generator", "rules", "--kind", "headline")
    assert "nrefs:1|case:lc" in capsys.readouterr().out
    with pytest.raises(CommandError, match="writes headlines, not titles"):
        call_command("evaluate", test, "--generator", model, "--kind", "title")
