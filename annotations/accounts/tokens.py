"""API tokens. Only their hashes are stored."""

import hashlib
import secrets
from typing import TYPE_CHECKING

from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotations.accounts.models import ApiToken, User

if TYPE_CHECKING:
    from rest_framework.request import Request


def create_token(*, user: User, name: str) -> tuple[ApiToken, str]:
    """The stored token and its secret, which can be shown only now."""
    secret = "tl_" + secrets.token_urlsafe(32)
    return ApiToken.objects.create(user=user, name=name, digest=secret_digest(secret)), secret


def secret_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: "Request") -> tuple[User, None] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        try:
            return User.objects.get(tokens__digest=secret_digest(secret.strip()), is_active=True), None
        except User.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or was revoked.") from None

    def authenticate_header(self, request: "Request") -> str:
        return "Bearer"
