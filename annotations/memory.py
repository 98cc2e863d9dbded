"""Keeps, in this process, results that are slow to work out and can never change."""

from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar, cast

from django.core.cache import cache
from django.db.models import Model

Result = TypeVar("Result")
KEPT_SECONDS = 24 * 60 * 60


def remembered(key: tuple[Any, ...], compute: Callable[[], Result]) -> Result:
    """The key names all that the result depends on, so nothing is ever invalidated.

    A row in it stands for its id and its `created_at`, as a restored or emptied database uses ids again.
    """
    names = [_name(part) for part in key]
    return cast(Result, cache.get_or_set(sha256(repr(names).encode()).hexdigest(), compute, KEPT_SECONDS))


def _name(part: Any) -> object:
    is_row = isinstance(part, Model)
    return (part.pk, part.created_at) if is_row else part
