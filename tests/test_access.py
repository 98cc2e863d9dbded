"""Every route, as everyone. A new route is closed to all until its view states a rule, and that fails here too."""

import re

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotations.studies.controls import mark_pair
from annotations.studies.lifecycle import open_study
from benchmarks.routes import routes, urls_around
from tests.cast import cast, hand_of, make_study, rows
from tests.feeds.samples import image_of, zip_of

# Everything else is closed to raters, and closed to researchers but for reading.
PUBLIC = re.compile(r"/(sign-in/.*|sign-out/|healthz|feed/.*)")
FOR_RATERS = re.compile(r"/(|account/.*|rate/.*|api/|api/(me|tokens|rating|schema)/.*)")
FOR_ADMINS_ALONE = re.compile(r"(/api)?/people/.*")
HOSTILE = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture
def world(admin, rater):
    """A study with something on every page, and hostile text in every field."""
    products = [{name: f"{value} {HOSTILE}" for name, value in row.items()} for row in rows(6)]
    products = [row | {"image": "a.png", "description": HOSTILE, HOSTILE: HOSTILE} for row in products]
    images = ContentFile(zip_of({"a.png": image_of()}), name="images.zip")
    rater.name = HOSTILE
    rater.save()
    design = {"name": HOSTILE, "guidelines": HOSTILE, "reason_tags": [HOSTILE[:40]]}
    study = make_study(products, raters=[rater], images=images, opened=False, **design)
    mark_pair(pair=study.pairs.first(), kind="gold", expected=1, explanation=HOSTILE)
    open_study(study=study)
    flagged, *cards = hand_of(study, rater)
    cast(study, rater, flagged, "flag", comment=HOSTILE)
    for card in cards:
        cast(study, rater, card, "good", comment=HOSTILE, suggestion=HOSTILE, tags=[HOSTILE[:40]])
    return urls_around(flagged)


def is_refused(response):
    return response.status_code in (401, 403) or response.get("Location", "").startswith("/sign-in/?next=")


def test_every_route_states_a_rule():
    for route, view in routes():
        api = getattr(view, "cls", None)
        assert any(hasattr(api or view, name) for name in ("roles", "read_roles", "write_roles")), route


def test_each_role_is_refused_all_that_is_not_theirs(world, rater, researcher, client_of, api_of):
    def let_in(client, method, urls):
        return [url for url in urls if not is_refused(client.generic(method, url))]

    private = [url for url in world if not PUBLIC.fullmatch(url)]
    not_for_raters = [url for url in private if not FOR_RATERS.fullmatch(url)]
    assert len(not_for_raters) > 50
    for method in ("GET", "POST", "PUT", "PATCH", "DELETE"):
        assert let_in(Client(), method, private) == []
        for client in (client_of(rater), api_of(rater)):
            assert let_in(client, method, not_for_raters) == []
    assert let_in(client_of(researcher), "GET", filter(FOR_ADMINS_ALONE.fullmatch, world)) == []


def test_a_researcher_changes_nothing(world, researcher, client_of):
    client = client_of(researcher)
    for url in world:
        if not (PUBLIC.fullmatch(url) or FOR_RATERS.fullmatch(url)):
            for method in ("POST", "PUT", "PATCH", "DELETE"):
                with CaptureQueriesContext(connection) as queries:
                    client.generic(method, url)
                assert not [each for each in queries if re.match("INSERT|UPDATE|DELETE", each["sql"])], (method, url)


def test_a_rater_reaches_only_their_own_study(world, rater, outsider, client_of):
    own = [url for url in world if re.match(r"/rate/|/api/rating/\d+/votes", url)]
    assert [client_of(rater).get(url).status_code for url in own] == [200] * 4
    assert [client_of(outsider).get(url).status_code for url in own] == [404] * 4


@pytest.mark.parametrize("role", ["admin", "researcher", "rater"])
def test_every_page_opens_and_hostile_text_stays_text(world, client_of, request, role):
    client, shown = client_of(request.getfixturevalue(role)), 0
    for url in world:
        response = client.get(url)
        assert response.status_code < 500, url
        if response.get("Content-Type", "").startswith("text/html") and not response.streaming:
            assert not re.search("<script>alert|<img src=x", response.text), url
            shown += "&lt;script&gt;alert" in response.text
    assert shown >= 3
