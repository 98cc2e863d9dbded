import re

import pytest

from evalsite.bootstrap import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_operators_page_lists_every_setting():
    used = set(re.findall(r"TITLELAB_\w+", (CHECKOUT / "evalsite/settings.py").read_text(encoding="utf-8")))
    assert (
        used - set(re.findall(r"TITLELAB_\w+", (CHECKOUT / "docs/operators.md").read_text(encoding="utf-8"))) == set()
    )
