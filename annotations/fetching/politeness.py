"""Keeps many downloads from weighing on any one server."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from annotations.fetching.fetcher import FetchError

PER_HOST = 4
LONGEST_PAUSE = 120.0


class Politeness:
    """A few requests to a host at once, and none while it has asked for a pause. Shared by threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._slots: defaultdict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(PER_HOST))
        self._paused_until: dict[str, float] = {}

    def pause_left(self, host: str) -> float:
        return max(self._paused_until.get(host, 0.0) - time.monotonic(), 0.0)

    @contextmanager
    def turn(self, host: str) -> Iterator[None]:
        """Wait for one of the host's slots. A Retry-After that arrives in it pauses the host."""
        with self._lock:
            slots = self._slots[host]
        with slots:
            try:
                yield
            except FetchError as error:
                if error.retry_after:
                    self._paused_until[host] = time.monotonic() + min(error.retry_after, LONGEST_PAUSE)
                raise
