"""Adding people and changing what they may do."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest

from annotations.accounts.audit import audit
from annotations.accounts.models import Role, User, username_for
from annotations.errors import Refusal

MAX_NAME = 150


def add_person(*, name: str, role: str = Role.RATER, is_active: bool = True, must_be_new: bool = False) -> User:
    """The account with this name or address, created without a password if there is none."""
    name, username = " ".join(name.split()), username_for(name)
    if not name or max(len(name), len(username)) > MAX_NAME:
        raise Refusal(f"A name or email address has 1 to {MAX_NAME} characters.")
    new = User(name=name)
    new.set_unusable_password()
    user, created = User.objects.get_or_create(
        username=username, defaults={"name": name, "role": role, "is_active": is_active, "password": new.password}
    )
    if must_be_new and not created:
        raise Refusal(f"{user} already has an account. Issue a new sign-in link instead.")
    return user


def first_admin() -> User:
    """The oldest active admin. A new installation gets one called "admin"."""
    admin = User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk").first()
    return admin or add_person(name="admin", role=Role.ADMIN, must_be_new=True)


@transaction.atomic
def change_person(*, user: User, role: str, is_active: bool, by: User) -> None:
    # Locking every admin stops two of them from demoting each other at once.
    admins = User.objects.select_for_update().filter(role=Role.ADMIN, is_active=True).order_by("pk")
    if list(admins) == [user] and not (role == Role.ADMIN and is_active):
        raise Refusal(f"{user} is the only admin. Make someone else an admin first.")
    user.role, user.is_active = role, is_active
    user.save(update_fields=["role", "is_active"])
    if not is_active:
        _revoke_access(user)
    audit(by, f"Made {user} {'an active' if is_active else 'a deactivated'} {role}")


def _revoke_access(user: User) -> None:
    """For good: a lost laptop's session must not come back when the account is activated again."""
    user.tokens.all().delete()
    User.objects.filter(pk=user.pk).update(link_serial=F("link_serial") + 1)
    own = [each.pk for each in Session.objects.all() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()


def attempted_username(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """What failed sign-ins are counted under, so that another letter case earns no more guesses."""
    return username_for((credentials or request.POST).get("username") or "")
