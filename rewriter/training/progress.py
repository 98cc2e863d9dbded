"""The time budget of a run, and the reports of how much of it is spent."""

import time
from collections.abc import Callable
from dataclasses import dataclass

_SECONDS_BETWEEN_REPORTS = 1.0


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float
    stage: str
    step: int
    loss: float | None
    """The mean since the last report. None outside the training steps."""


class Clock:
    def __init__(self, minutes: float, on_progress: Callable[[Progress], None] | None) -> None:
        self.budget = 60 * minutes
        self.step = 0
        self._started = time.monotonic()
        self._on_progress = on_progress
        self._stage = ""
        self._reported = 0.0
        self._fraction = 0.0
        self._losses: list[float] = []

    @property
    def spent(self) -> float:
        return time.monotonic() - self._started

    def set(self, spent: float) -> None:
        self._started = time.monotonic() - spent

    def tick(self, stage: str, loss: float | None = None, *, fraction: float | None = None) -> None:
        """Report, if the stage is new or a second has passed. Whatever the listener raises ends the run."""
        if loss is not None:
            self._losses.append(loss)
        if stage == self._stage and time.monotonic() - self._reported < _SECONDS_BETWEEN_REPORTS:
            return
        mean = sum(self._losses) / len(self._losses) if loss is not None else None
        self._stage, self._reported, self._losses = stage, time.monotonic(), []
        self._fraction = max(self._fraction, min(self.spent / self.budget, 0.99) if fraction is None else fraction)
        if self._on_progress:
            self._on_progress(Progress(self._fraction, stage, self.step, mean))
