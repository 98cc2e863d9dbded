"""A URL for every route. Needs Django to be set up."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from django.urls import get_resolver

from annotations.studies.models import Assignment


def routes(patterns: Any = None, prefix: str = "/") -> Iterator[tuple[str, Callable]]:
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def urls_around(card: Assignment, **more: Any) -> list[str]:
    """Filled with the ids of this card's study, run, batch and so on. `more` maps a first path segment to an object."""
    study = card.seat.study
    owners = {
        "batches": study.batch, "catalogues": study.batch.catalogue, "generators": study.candidate.generator,
        "jobs": study.job, "pairs": card.pair, "people": card.seat.rater, "runs": study.candidate, "seats": card.seat,
        "rate": study, "rating": study, "studies": study, **more,
    }  # fmt: skip
    values = {"uuid:token": card.token, "digest": card.picture, "size": "card", "name": "summary.csv"}

    def url_of(route: str) -> str:
        known = values | {"pk": getattr(owners.get(route.removeprefix("/api").split("/")[1]), "pk", 1)}

        def fill(parameter: re.Match) -> str:
            return str(known.get(parameter[1]) or known.get(parameter[1].rpartition(":")[2]) or 1)

        return re.sub(r"(?:\(\?P)?<([\w:]+)>(?:[^)<]*\))?", fill, route)

    return [url_of(route) for route, _ in routes()]
