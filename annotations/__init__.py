"""The Django app. Each step has its own urls.py and api.py, and may have models.py and tasks.py."""

from importlib import import_module
from importlib.util import find_spec

STEPS = (
    "accounts",
    "jobs",
    "catalogue",
    "generation",
    "studies",
    "reports",
    "publishing",
    "experiments",
    "learning",
    "operations",
    "welcome",
)


def import_from_steps(module: str) -> None:
    for step in STEPS:
        if find_spec(name := f"annotations.{step}.{module}"):
            import_module(name)
