from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotations.accounts.links import issue_link, links_are_local
from annotations.accounts.models import Role, User, username_for
from annotations.accounts.people import add_person, first_admin
from annotations.errors import Refusal
from annotations.management.base import FileCommand


class Command(FileCommand):
    help = "Print a one-time sign-in link: for the first admin, or for the person named."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?", help="a name or email address")
        parser.add_argument("--create", choices=Role.values, help="create the account, with this role")

    def handle(self, name: str | None, create: str | None, **options: Any) -> None:
        self.stdout.write(issue_link(user=find(name, create)))
        if links_are_local():
            self.tell(f"{settings.BASE_URL} works only on this machine.")


def find(name: str | None, role: str | None) -> User:
    if not name:
        return first_admin()
    if role:
        return add_person(name=name, role=role, must_be_new=True)
    if user := User.objects.filter(username=username_for(name)).first():
        return user
    raise Refusal(f"There is no account called “{name}”. Add --create ROLE to make one.")
