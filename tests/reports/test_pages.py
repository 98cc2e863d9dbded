import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.reports.conftest import csv_rows

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_a_researcher_reads_the_report_on_a_phone_and_downloads_the_votes(full, researcher, page_of):
    page = page_of(researcher, viewport={"width": 375, "height": 700}, color_scheme="dark")
    page.goto(f"/studies/{full.study.pk}/report/")
    for tab, shown in [
        ("Breakdown", "Home > Mugs"),
        ("Pairs", "2 Good"),
        ("Raters", "Ann and Bo"),
        ("Answer", "82.4%"),
    ]:
        page.get_by_role("link", name=tab, exact=True).click()
        page.get_by_text(shown).first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        found = Axe().run(page).response["violations"]
        assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []

    page.get_by_role("link", name="Use pseudonyms").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Votes: CSV").click()
    rows = csv_rows(download.value.path().read_bytes())
    assert {row["rater"] for row in rows if row["counted"] == "true"} == {"Rater 1", "Rater 2"}
