import pytest
from django.core.management import call_command
from playwright.sync_api import expect


def test_the_schema_is_valid_and_describes_every_route(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")
    assert "/api/rating/{id}/:" in (tmp_path / "schema.yml").read_text()


@pytest.mark.browser
def test_the_api_can_be_browsed(admin, page_of):
    page = page_of(admin)
    page.goto("/api/")
    expect(page.get_by_text("/api/studies/{id}/open/")).to_be_visible(timeout=60_000)
