"""One-time sign-in links."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import sesame.utils
from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.urls import reverse

from annotations.accounts.models import User
from annotations.errors import Refusal


def issue_link(*, user: User) -> str:
    """A link that signs the user in once. It replaces their earlier links."""
    if not user.is_active:
        raise Refusal(f"{user} is deactivated. Activate the account first.")
    User.objects.filter(pk=user.pk).update(link_serial=F("link_serial") + 1)
    user.refresh_from_db()
    token = sesame.utils.get_token(user, scope=str(user.link_serial))
    return settings.BASE_URL + reverse("accounts:link", args=[user.link_serial, token])


def link_owner(*, serial: int, token: str) -> User | None:
    user = sesame.utils.get_user(token, scope=str(serial), update_last_login=False)
    return user if isinstance(user, User) and user.link_serial == serial else None


@transaction.atomic
def spend_link(*, serial: int, token: str) -> User | None:
    user = link_owner(serial=serial, token=token)
    # The conditional UPDATE lets only one of two simultaneous uses through.
    spent = user and User.objects.filter(pk=user.pk, link_serial=serial).update(link_serial=serial + 1)
    return user if spent else None


def links_are_local() -> bool:
    """Whether links would work only on the machine that runs the server."""
    host = urlsplit(settings.BASE_URL).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
