"""What each step's tasks.py offers to the workers and the sweeper."""

from collections.abc import Callable
from functools import cache

from annotations import import_from_steps
from annotations.jobs.work import Work

Handler = Callable[[Work], bool]
Chore = Callable[[], object]

HANDLERS: dict[str, Handler] = {}
CHORES: list[Chore] = []


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register the function that does a piece of a job. It returns True once the job is finished."""

    def register(handler: Handler) -> Handler:
        HANDLERS[kind] = handler
        return handler

    return register


def chore(function: Chore) -> Chore:
    """Register a function that the sweeper calls every few seconds."""
    CHORES.append(function)
    return function


@cache
def load_tasks() -> None:
    import_from_steps("tasks")
