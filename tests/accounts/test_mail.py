import re

import pytest

from annotations.accounts.people import add_person
from benchmarks.services import free_port
from tests.cast import make_study


@pytest.fixture(autouse=True)
def mail_is_set_up(settings):
    settings.SENDS_EMAIL = True


def test_an_invitation_is_emailed_to_addresses_only(admin, api_of, client, mailoutbox):
    names = {"names": ["one@example.com", "Second Rater"]}
    invited = api_of(admin).post(f"/api/studies/{make_study(1).pk}/invite/", names, format="json").json()
    assert [each["emailed"] for each in invited] == [True, False]
    assert [(mail.to, invited[0]["link"] in mail.body) for mail in mailoutbox] == [(["one@example.com"], True)]


def test_a_reset_link_is_sent_once_and_says_nothing_of_who_has_an_account(db, client, mailoutbox):
    add_person(name="one@example.com")
    asked = [client.post("/sign-in/reset/", {"email": f"{name}@example.com"}) for name in ("ONE", "one", "nobody")]
    assert {(response.status_code, response.url) for response in asked} == {(302, "/sign-in/")}
    (mail,) = mailoutbox
    client.post(re.search(r"http\S+", mail.body)[0])
    assert client.get("/api/me/").json()["name"] == "one@example.com"


def test_the_admin_still_gets_the_link_when_the_mail_server_is_down(admin, api_of, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    answer = api_of(admin).post(f"/api/people/{add_person(name='one@example.com').pk}/link/").json()
    assert (answer["emailed"], "/sign-in/" in answer["link"]) == (False, True)
