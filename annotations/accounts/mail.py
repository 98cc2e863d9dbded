"""Sign-in links by email, where the operator has set up a mail server and a person's name is an address."""

import logging
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import send_mass_mail
from django.core.validators import validate_email
from django.utils import timezone

from annotations.accounts.links import MAX_AGE, current_link
from annotations.accounts.models import User, username_for

log = logging.getLogger(__name__)

RESET_PAUSE = timedelta(minutes=5)


def email_invitations(links: Sequence[tuple[User, str | None]]) -> set[User]:
    """Those who were sent a mail. After a failure that is nobody, and the admin passes the links on by hand."""
    return _send(links, reason="You are invited to titlelab, where your team compares product titles.")


def _send(links: Sequence[tuple[User, str | None]], *, reason: str) -> set[User]:
    reachable = {user: link for user, link in links if settings.SENDS_EMAIL and _is_address(user.name)}
    messages = [("Your titlelab link", _body(reason, link), None, [user.name]) for user, link in reachable.items()]
    try:
        send_mass_mail(messages)
    except OSError as error:  # which smtplib's errors are
        log.error("The mail server refused: %s", error)
        return set()
    return set(reachable)


def email_reset_link(*, name: str) -> None:
    """Does nothing for an unknown name, or for one that was sent a link in the last few minutes."""
    now = timezone.now()
    users = User.objects.filter(username=username_for(name), is_active=True)
    if users.exclude(reset_sent_at__gt=now - RESET_PAUSE).update(reset_sent_at=now):
        user = users.get()
        # Not a new link, or anyone could cancel the invitation that a person is holding.
        _send([(user, current_link(user))], reason="Sign in with this link, then set a new password.")


def _body(reason: str, link: str | None) -> str:
    if link is None:
        return f"{reason}\n\n{settings.BASE_URL}/\n"
    return f"{reason}\n\n{link}\n\nThe link works once, for {MAX_AGE.days} days. Do not pass it on.\n"


def _is_address(name: str) -> bool:
    try:
        validate_email(name)
    except ValidationError:
        return False
    return True
