import time

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from annotations.accounts.links import issue_link
from annotations.accounts.models import ApiToken, AuditEntry, User
from annotations.accounts.people import add_person, change_person
from annotations.errors import Refusal

PASSWORD = "a kettle of titles"


def who(client):
    return client.get("/api/me/").json().get("name")


def test_a_link_works_once_and_a_mail_scanner_does_not_spend_it(rater):
    link, first, second = issue_link(user=rater), Client(), Client()
    assert first.get(link).status_code == 200
    assert who(first) is None
    first.post(link)
    assert second.post(link).status_code == 410
    assert (who(first), who(second)) == ("rater", None)


def test_only_the_newest_link_works(rater, client):
    old, new = issue_link(user=rater), issue_link(user=rater)
    assert [client.get(link).status_code for link in (old, new)] == [410, 200]


def test_a_link_expires_and_cannot_be_turned_to_another_account(admin, rater, client, monkeypatch):
    issue_link(user=admin)
    link, now = issue_link(user=rater), time.time()
    assert client.post(link.replace(f"/{rater.pk}-", f"/{admin.pk}-")).status_code == 410
    monkeypatch.setattr(time, "time", lambda: now + 15 * 24 * 3600)
    assert client.post(link).status_code == 410


def test_a_password_works_with_the_name_in_any_case(db, client_of, client):
    user = add_person(name="Zoë@Example.com")
    client_of(user).post("/account/", {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    client.post("/sign-in/", {"username": " ZOË@example.COM", "password": PASSWORD})
    assert who(client) == "Zoë@Example.com"


def test_guessing_is_throttled_whatever_the_letter_case(rater, client):
    rater.set_password(PASSWORD)
    rater.save()
    for attempt in range(10):
        client.post("/sign-in/", {"username": "RATER"[: attempt % 5] + "rater"[attempt % 5 :], "password": "wrong"})
    assert client.post("/sign-in/", {"username": "rater", "password": PASSWORD}).status_code == 429
    client.post(issue_link(user=rater))
    assert who(client) == "rater"


def test_deactivating_ends_sessions_tokens_and_links(admin, rater, client_of, api_of, client):
    session, api, link = client_of(rater), api_of(rater), issue_link(user=rater)
    client_of(admin).post(f"/people/{rater.pk}/", {"action": "deactivate"})
    client_of(admin).post(f"/people/{rater.pk}/", {"action": "activate"})
    assert (who(session), who(api), client.post(link).status_code) == (None, None, 410)
    assert AuditEntry.objects.first().action == "Made rater a deactivated rater"


def test_the_last_admin_cannot_be_removed(admin):
    with pytest.raises(Refusal, match="only admin"):
        change_person(user=admin, role="rater", is_active=True, by=admin)


def test_a_token_is_stored_hashed_and_can_be_revoked(rater, client_of):
    made = client_of(rater).post("/api/tokens/", {"name": "script"}).json()
    api = Client(headers={"Authorization": f"Bearer {made['secret']}"})
    assert made["secret"] not in str(list(ApiToken.objects.values())) + api.get("/api/tokens/").text
    assert api.delete(f"/api/tokens/{made['id']}/").status_code == 204
    assert api.get("/api/me/").status_code == 401


def test_a_token_cannot_revoke_someone_elses(admin, rater, api_of):
    api_of(admin)
    assert api_of(rater).delete(f"/api/tokens/{admin.tokens.get().pk}/").status_code == 404


def test_a_locked_out_admin_gets_a_link_by_command(admin, client, capsys):
    call_command("signin_link")
    client.post(capsys.readouterr().out.strip())
    assert who(client) == "admin"


def test_the_command_creates_an_account_only_when_told_to(db):
    with pytest.raises(CommandError, match="no account called"):
        call_command("signin_link", "new@example.com")
    call_command("signin_link", "new@example.com", create="researcher")
    assert User.objects.get().role == "researcher"


@pytest.mark.parametrize("format", ["json", "multipart"])
@pytest.mark.parametrize("given", [{}, {"is_active": True}, {"is_active": False}])
def test_a_person_is_active_unless_the_request_says_otherwise(admin, api_of, format, given):
    api, wanted = api_of(admin), given.get("is_active", True)
    person = api.post("/api/people/", {"name": "new", **given}, format=format).json()
    assert person["is_active"] == wanted
    changed = api.put(f"/api/people/{person['id']}/", {"name": "new", "role": "researcher"}, format=format).json()
    assert (changed["role"], changed["is_active"]) == ("researcher", wanted)
