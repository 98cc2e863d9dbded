"""Vote cycles a second on PostgreSQL, through gunicorn with two processes, with the client on the same machine.

A cycle stores one vote in one request and leaves the rater with a next pair. Eight simulated raters vote as fast as
they can in a 1,000-pair study of the default design. Where LABEL_STUDIO_VENV names an environment with label-studio
and gunicorn in it, its runs alternate with ours. The same raters then vote in a study of a million pairs: fresh, with
one of them 200,000 votes ahead, and 99% done. Each is compared with 1,000-pair runs just before and after it.
"""

import os
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from annotations.errors import Refusal
from benchmarks.harness import django_in_process, gunicorn

RATERS, PAIRS, LARGE = 8, 1000, 1_000_000
ROUNDS, SECONDS = 3, 6


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment:
        if not environment["DATABASE_URL"]:
            raise Refusal("This benchmark needs PostgreSQL: install it, or set DATABASE_URL.")
        with gunicorn(environment) as server:
            figures = _beside_label_studio(server.url, environment["DATABASE_URL"])
            figures["queries_per_cycle"] = _queries_per_cycle()
            print(f"{figures}\nBuilding a study of a million pairs, which takes a few minutes")
            return figures | _at_a_million(server.url)


def _rate(url: str, study: Any = None, people: Any = None) -> float:
    from benchmarks.raters import connect_as, cycles, cycles_per_second, make_study

    if study is None:
        study, people = make_study(PAIRS, RATERS)
    return cycles_per_second([cycles(connect_as(url, person), study) for person in people], SECONDS)


def _beside_label_studio(url: str, postgres: str) -> dict[str, Any]:
    from benchmarks.label_studio import label_studio
    from benchmarks.raters import cycles_per_second

    venv, ours, theirs = os.environ.get("LABEL_STUDIO_VENV"), [], []
    with label_studio(Path(venv), postgres, pairs=PAIRS, raters=RATERS) if venv else nullcontext() as new_project:
        for _ in range(ROUNDS + 1):  # the first round warms both up, and is left out
            ours.append(_rate(url))
            if new_project:
                theirs.append(cycles_per_second(new_project(), SECONDS))
    figures = {"cycles_per_s": round(median(ours[1:]), 1)}
    if theirs:
        figures["label_studio_cycles_per_s"] = round(median(theirs[1:]), 1)
        figures["ratio"] = round(median(own / other for own, other in zip(ours[1:], theirs[1:], strict=True)), 1)
    return figures


def _queries_per_cycle() -> float:
    """Signing in and dealing included, BEGIN and COMMIT aside."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from benchmarks.raters import cycles, make_study, signed_in_client

    study, (person, *_) = make_study(PAIRS, RATERS)
    client, count = signed_in_client(person), 600
    with CaptureQueriesContext(connection) as queries:
        list(islice(cycles(lambda path, body: client.post(path, body, "application/json").json(), study), count))
    return round(sum(query["sql"] not in ("BEGIN", "COMMIT") for query in queries) / count, 2)


def _at_a_million(url: str) -> dict[str, Any]:
    from benchmarks.raters import advance, make_study

    study, people = make_study(LARGE, RATERS)
    stages = {"fresh": (0, 0, 1), "one_rater_200k_ahead": (0, 210_000, 1), "99_percent_done": (2, 970_000, RATERS)}
    costs = {}
    for name, (rounds, ranks, seats) in stages.items():
        advance(study, rounds=rounds, ranks=ranks, seats=seats)
        before, large, after = _rate(url), _rate(url, study, people), _rate(url)
        costs[name] = round((before + after) / 2 / large, 2)
    return {"cost_1m_over_1k": max(costs.values()), "cost_1m_over_1k_by_stage": costs}
