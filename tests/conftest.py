"""The fixed cast of people, and the real parts that tests share."""

import os

import pytest
from django.db import connection
from django.test import Client
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from annotations.accounts.people import add_person
from annotations.accounts.tokens import create_token
from benchmarks.harness import CHROMIUM_FLAGS, find_chromium, finish_jobs

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

os.environ.setdefault("DJANGO_LIVE_TEST_SERVER_ADDRESS", "127.0.0.1")


def missing(reason):
    """Skip on a laptop; fail in CI, which must have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that CI runs on both databases."""
    for item in items:
        if {"db", "transactional_db", "live_server"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and connection.vendor != "postgresql":
        missing("needs PostgreSQL: set DATABASE_URL")


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    settings.DATA_DIR, settings.MEDIA_ROOT = folder, folder / "files"


@pytest.fixture
def admin(db):
    return add_person(name="admin", role="admin")


@pytest.fixture
def researcher(db):
    return add_person(name="researcher", role="researcher")


@pytest.fixture
def rater(db):
    return add_person(name="rater")


@pytest.fixture
def outsider(db):
    """A rater who is in none of the test's studies."""
    return add_person(name="outsider")


@pytest.fixture
def client_of():
    """`client_of(user)` is a signed-in client for pages."""

    def make(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return make


@pytest.fixture
def api_of():
    """`api_of(user)` is an API client with a real token."""

    def make(user):
        client = APIClient()
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_token(user=user, name='test')[1]}")
        return client

    return make


@pytest.fixture
def run_jobs(db):
    """`run_jobs()` does all waiting work in this process, as a worker would. test_journey.py has real workers."""
    return finish_jobs


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (path := find_chromium()):
        missing("needs Chromium on PATH, or in TITLELAB_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


@pytest.fixture
def new_page(browser):
    """`new_page(**options)` is a page in a fresh browser profile. A script error or CSP breach fails the test."""
    contexts, faults = [], []

    def make(**options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **options})
        context.set_default_timeout(30_000)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        contexts.append(context)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_of(live_server, new_page, client_of, settings):
    """`page_of(user)` is a signed-in browser page on the live server; `page.goto("/path/")` works."""

    def make(user, **options):
        page = new_page(base_url=live_server.url, **options)
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client_of(user).cookies[name].value, "url": live_server.url}])
        return page

    return make
