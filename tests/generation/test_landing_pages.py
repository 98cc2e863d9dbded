import gzip
from types import SimpleNamespace

import pytest

from annotations.catalogue.removal import delete_batch
from annotations.errors import Refusal
from annotations.generation import landing_pages
from annotations.generation.landing_pages import page_text, start_reading
from annotations.generation.models import LandingPage
from annotations.generation.runs import start_run, untrained_generator
from annotations.leftovers import sweep_leftovers
from rewriter.headlines import health
from tests.cast import make_batch, rows
from tests.fetching.server import running_shop

PAGE = """<!doctype html><html><head><meta charset="utf-8"><title>Café Kettles</title>
<meta name="description" content="Kettles &amp; pots, made to last."></head><body>
<nav><h2>Free Gift Cards</h2></nav><h1>Steel <em>Kettles</em><br><del>$10</del> $20</h1><p>Body text.</p>
<h2 hidden>Half Price</h2><h2>Café Kettles</h2><footer><h3>Newsletter</h3></footer></body></html>""".encode()


@pytest.fixture
def shop(settings, monkeypatch):
    monkeypatch.setattr(landing_pages, "RETRY_WAIT", 0)
    with running_shop() as shop:
        settings.FETCH_IMAGES, settings.FETCH_ALLOWED_HOSTS = True, [shop.host]
        yield shop


def batch_of(*urls):
    ads = [{"Ad ID": n, "Headline 1": "Old", "Description 1": "", "Final URL": url} for n, url in enumerate(urls)]
    return make_batch(ads)


def rules_run(batch):
    return start_run(batch=batch, generator=untrained_generator(batch=batch, method="rules"), user=None)


def test_a_page_gives_its_title_description_and_shown_headings():
    assert page_text(PAGE).splitlines() == ["Café Kettles", "Kettles & pots, made to last.", "Steel Kettles $20"]


@pytest.mark.parametrize("body", [b"", b"\x00\xff" * 50, b"just words", b"<html><body><p>Only text</p></body></html>"])
def test_a_page_without_them_gives_nothing(body):
    assert page_text(body) == ""


def test_a_packed_page_is_not_unpacked_past_the_limit():
    assert page_text(gzip.compress(PAGE + b" " * landing_pages.MAX_BYTES)) == ""


def test_pages_feed_a_run_and_each_failure_is_stated(shop, admin, api_of, run_jobs):
    shop.answers = {
        "/kettles?k=": [(503, {}, b""), PAGE],
        "/leaflet": (200, {"Content-Type": "application/pdf"}, b"%PDF"),
        "/blank": b"<html><body></body></html>",
    }
    good = f"{shop.url}/kettles?k={{keyword}}"
    with running_shop() as private:
        batch = batch_of(good, good, *(f"{shop.url}/{path}" for path in ("gone", "leaflet", "blank")), private.url, "")
        api, address = api_of(admin), f"/api/batches/{batch.pk}/landing-pages/"
        assert api.post(address).status_code == 202
        with pytest.raises(Refusal, match="still being read"):
            rules_run(batch)
        run_jobs()
        assert private.asked == []
    assert shop.asked.count("/kettles?k=") == 2
    assert [api.get(address).json()[name] for name in ("read", "failed")] == [2, 5]

    run = rules_run(batch)
    run_jobs()
    written = list(run.rewrites.order_by("product_id").values_list("text", "reason"))
    assert written[0] == written[1] == ("Steel Kettles $20", "Taken from the landing page")
    assert [reason.partition("The landing page was not read: ")[2] for _, reason in written[2:]] == [
        "the server answered 404 Not Found",
        "the link is not a web page",
        "the page has no title, description or heading",
        "the link leads to a private address, and the operator has not allowed its host",
        "the ad has no URL",
    ]


def test_asking_again_reads_only_what_failed(shop, admin, client_of, run_jobs):
    paths = [f"/{number}" for number in range(20)]
    shop.answers = dict.fromkeys(paths, PAGE) | {"/3": [(404, {}, b""), PAGE]}
    batch, client = batch_of(*(shop.url + path for path in paths * 2)), client_of(admin)
    for shown in ("2 could not be read", "Read for 40 of 40 ads"):
        client.post(f"/batches/{batch.pk}/landing-pages/")
        run_jobs()
        assert shown in client.get(f"/batches/{batch.pk}/advice/").text
    assert sorted(shop.asked) == sorted([*paths, "/3"])
    delete_batch(batch=batch)
    sweep_leftovers()
    assert not LandingPage.objects.exists()


def test_nothing_is_fetched_for_products_or_with_downloads_off(db, shop, settings):
    with pytest.raises(Refusal, match="batch of search ads"):
        start_reading(batch=make_batch(rows(2), catalogue_name="Shop"), user=None)
    settings.FETCH_IMAGES = False
    with pytest.raises(Refusal, match="turned off"):
        start_reading(batch=batch_of(shop.url), user=None)


def test_the_advice_follows_the_pages_that_have_been_read(shop, admin, client_of, api_of, run_jobs, monkeypatch):
    monkeypatch.setattr(health, "_WORTH_TRAINING", 1)
    shop.answers = {"/kettles": PAGE}
    batch = make_batch([{"Headline 1": "Steel Kettles", "Description 1": "", "Final URL": f"{shop.url}/kettles"}])
    for advice in ("too few headlines", "enough headlines"):
        assert advice in client_of(admin).get(f"/batches/{batch.pk}/advice/").text
        assert advice in api_of(admin).get(f"/api/batches/{batch.pk}/health/").json()["reason"]
        start_reading(batch=batch, user=None)
        run_jobs()


@pytest.mark.parametrize("start", ["", "//", "https://"])
def test_an_address_gets_a_scheme_even_if_it_holds_another_address(start):
    ad = SimpleNamespace(final_url=f"{start}shop.example/go?to=https://x.example")
    assert landing_pages._address(ad) == "https://shop.example/go?to=https://x.example"
