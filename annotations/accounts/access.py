"""Who may reach what. A route that states no rule is closed to all."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh
from rest_framework.permissions import SAFE_METHODS, BasePermission

from annotations.accounts.models import Role, User

if TYPE_CHECKING:  # rest_framework.views loads this module
    from rest_framework.request import Request
    from rest_framework.views import APIView

ADMINS = frozenset[str]({Role.ADMIN})
ANALYSTS = ADMINS | {Role.RESEARCHER}
EVERYONE = ANALYSTS | {Role.RATER}
PUBLIC = EVERYONE | {"anonymous"}

View = TypeVar("View", bound=Callable[..., Any])


def allow(roles: frozenset[str]) -> Callable[[View], View]:
    """State who may use a page. API views state `read_roles` and `write_roles` instead."""

    def mark(view: View) -> View:
        view.roles = roles  # type: ignore[attr-defined]
        return view

    return mark


def signed_in(request: "HttpRequest | Request") -> User:
    """The user of a route that is closed to anonymous visitors."""
    return cast(User, request.user)


def _role(request: "HttpRequest | Request") -> str:
    return getattr(request.user, "role", "anonymous")


class AccessMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable, args: tuple, kwargs: dict) -> HttpResponse | None:
        if hasattr(view, "cls"):  # a DRF view, where HasRole decides once the token has been read
            return None
        if _role(request) in getattr(view, "roles", ()):
            return None
        if request.user.is_authenticated:
            raise PermissionDenied
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return redirect_to_login(request.get_full_path())


class HasRole(BasePermission):
    def has_permission(self, request: "Request", view: "APIView") -> bool:
        return _role(request) in getattr(view, "read_roles" if request.method in SAFE_METHODS else "write_roles", ())
