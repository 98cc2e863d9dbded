"""Keeps, in this process, results that are slow to work out and can never change."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeVar, cast

from django.core.cache import cache

Result = TypeVar("Result")
KEPT_SECONDS = 24 * 60 * 60


def remembered(key: tuple, compute: Callable[[], Result]) -> Result:
    """The key names all that the result depends on, so nothing is ever invalidated.

    A row is named by its id and a timestamp, as a restored or emptied database uses ids again.
    """
    return cast(Result, cache.get_or_set(sha256(repr(key).encode()).hexdigest(), compute, KEPT_SECONDS))
