import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotations.publishing import review_views
from annotations.publishing.models import Decision
from annotations.studies.lifecycle import close_study
from tests.cast import finish_jobs, make_batch, make_run, make_study, rows, vote_all

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def check_page(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []


def press(page, name):
    """Press a button that starts a job, and do the job."""
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()
    finish_jobs()
    page.goto(page.url)


def test_a_slow_filter_goes_on_looking_until_the_page_is_full(admin, page_of, monkeypatch):
    monkeypatch.setattr(review_views, "SEARCH_SECONDS", 0)
    products = [row | {"new": f"Kettle K{at}" + " Cordless" * (at % 7 == 0)} for at, row in enumerate(rows(400))]
    page, run = page_of(admin), make_run(make_batch(products))
    page.goto(run.get_absolute_url())
    page.get_by_role("link", name="Review and approve").click()
    page.get_by_label("Votes and checks").select_option("flagged")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".proposal")).to_have_count(50)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".proposal .new")).to_have_text([row["new"] for row in products[350::7]])
    expect(page.get_by_role("link", name="Next")).to_have_count(0)


def test_an_admin_reviews_by_keyboard_publishes_and_measures(admin, rater, page_of):
    study = make_study(20, raters=[rater], votes_per_pair=1)
    vote_all(study, rater, lambda pair: "bad" if pair.sku == "p9" else "good")
    close_study(study=study)
    page = page_of(admin, viewport={"width": 375, "height": 700})
    page.goto(f"/runs/{study.candidate_id}/review/")
    for key in "jare":
        page.keyboard.press(key)
    page.locator(":focus").fill("x" * 151)
    page.keyboard.press("Enter")
    expect(page.get_by_text("and the limit is 150")).to_be_visible()
    page.locator("input:focus").fill("Kettle K2, large")
    page.keyboard.press("Enter")
    expect(page.locator("#counts")).to_have_text(re.compile(r"Waiting\s*17\s*Approved\s*2\s*Rejected\s*1"))
    for key in "kku":
        page.keyboard.press(key)
    expect(page.locator("#counts")).to_contain_text("18")
    assert dict(Decision.objects.approvals().values_list("sku", "text")) == {"p2": "Kettle K2, large"}
    check_page(page)

    press(page, "Approve all")
    expect(page.locator("#outcome")).to_contain_text("approved 17. Left for you: 1 voted down.")
    page.get_by_role("link", name="Go on to publish").click()
    press(page, "Publish 18 titles")
    expect(page.get_by_text("until you add a feed rule")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download TSV").click()
    assert len(download.value.path().read_text().splitlines()) == 19
    check_page(page)

    page.get_by_role("link", name="feed URL").click()
    page.get_by_role("link", name="test them on half").click()
    press(page, "Split the products")
    for period in ("first", "second"):
        press(page, f"Start the {period} period")
        lines = "".join(f"p{n},1000,{50 + n},9.50,1\n" for n in range(20))
        report = {
            "name": "ads.csv",
            "mimeType": "text/csv",
            "buffer": f"Item ID,Impr.,Clicks,Cost,Conv.\n{lines}".encode(),
        }
        page.locator(f"#{period} [type=file]").set_input_files(report)
        press(page, "Upload")
    expect(page.locator("#second")).to_contain_text("18 of 20 rows matched")
    expect(page.get_by_role("heading", name="CPB (cost per buyer, from conversions)")).to_be_visible()
    check_page(page)
