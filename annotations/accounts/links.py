"""One-time sign-in links."""

from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.core.signing import BadSignature, TimestampSigner
from django.db.models import F
from django.urls import reverse

from annotations.accounts.models import User
from annotations.errors import Refusal

MAX_AGE = timedelta(days=14)


def issue_link(*, user: User) -> str:
    """A link that signs the user in once. It replaces their earlier links."""
    User.objects.filter(pk=user.pk).update(link_serial=F("link_serial") + 1)
    user.refresh_from_db()
    return current_link(user)


def current_link(user: User) -> str:
    """Another copy of the unspent link, which leaves those already sent working."""
    if not user.is_active:
        raise Refusal(f"{user} is deactivated. Activate the account first.")
    token = _signer().sign(f"{user.pk}-{user.link_serial}")
    # This step's URLs alone: loading every view would double the time that `signin_link` takes.
    return settings.BASE_URL + reverse("link", "annotations.accounts.urls", args=[token])


def link_owner(token: str) -> User | None:
    try:
        pk, serial = _signer().unsign(token, max_age=MAX_AGE).split("-")
    except BadSignature:
        return None
    return User.objects.filter(pk=pk, link_serial=int(serial), is_active=True).first()


def spend_link(token: str) -> User | None:
    if not (user := link_owner(token)):
        return None
    # The conditional UPDATE lets only one of two simultaneous uses through.
    unspent = User.objects.filter(pk=user.pk, link_serial=user.link_serial)
    return user if unspent.update(link_serial=user.link_serial + 1) else None


def _signer() -> TimestampSigner:
    return TimestampSigner(salt="sign-in link", sep=".")


def links_are_local() -> bool:
    """Whether links would work only on the machine that runs the server."""
    host = urlsplit(settings.BASE_URL).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
