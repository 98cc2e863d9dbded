"""Keeps, in this process, results that are slow to work out and can never change."""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable
from hashlib import sha256
from typing import Any, TypeVar, cast

from django.db.models import Model

Result = TypeVar("Result")
MOST_BYTES = 128 * 2**20  # a million pairs take 33 MB, and 8 MB more for each breakdown
MOST_RESULTS = 300

_kept: OrderedDict[str, bytes] = OrderedDict()  # the longest unused first
_lock = threading.Lock()


def remembered(key: tuple[Any, ...], compute: Callable[[], Result]) -> Result:
    """The key names all that the result depends on, so nothing is ever invalidated. Each caller gets its own copy.

    A row in it stands for its id and its `created_at`, as a restored or emptied database uses ids again.
    """
    name = sha256(repr([_name(part) for part in key]).encode()).hexdigest()
    with _lock:
        if pickled := _kept.get(name):
            _kept.move_to_end(name)
    if pickled:
        return cast(Result, pickle.loads(pickled))
    result = compute()
    if len(pickled := pickle.dumps(result, pickle.HIGHEST_PROTOCOL)) <= MOST_BYTES:
        with _lock:
            _kept[name] = pickled
            while len(_kept) > MOST_RESULTS or sum(map(len, _kept.values())) > MOST_BYTES:
                _kept.popitem(last=False)
    return result


def _name(part: Any) -> object:
    is_row = isinstance(part, Model)
    return (part.pk, part.created_at) if is_row else part
