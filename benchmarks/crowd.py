"""Many raters at once, each voting every three seconds for 45 seconds, so that every hand is topped up.

200 simulated raters use gunicorn and PostgreSQL, and 20 use `up` on SQLite. Times are for the request that stores a
vote.
"""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.harness import django_in_process, gunicorn, percentile, up

PAUSE, VOTES = 3.0, 15


def run(data: Path | None) -> dict[str, Any]:
    # A process each, because Django is set up once in a process.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return {
            "production": pool.submit(_crowd, 200, True).result(),
            "embedded": pool.submit(_crowd, 20, False).result(),
        }


def _crowd(raters: int, postgres: bool) -> dict[str, Any]:
    with django_in_process(postgres=postgres) as environment, (gunicorn if postgres else up)(environment) as server:
        from django.db import connection

        from annotations.studies.models import Vote
        from benchmarks.raters import connect_as, cycles, make_study

        study, people = make_study(5000, raters)
        voters = [cycles(connect_as(server.url, person), study) for person in people]
        for seat, voter in enumerate(voters):  # each is part of the way through a hand, as in a study under way
            for _ in range(1 + seat % 12):
                next(voter)
        before, began = Vote.objects.count(), time.perf_counter()

        def rate(seat: int) -> list[float]:
            times, offset = [], Random(seat).uniform(0, PAUSE)
            for turn in range(VOTES):
                due = began + 1 + offset + turn * PAUSE
                time.sleep(max(due - time.perf_counter(), 0))
                next(voters[seat])  # any error ends the benchmark
                times.append((time.perf_counter() - due) * 1000)
            return times

        with ThreadPoolExecutor(raters) as pool:
            times = [each for own in pool.map(rate, range(raters)) for each in own]
        return {
            "database": connection.vendor,
            "raters": raters,
            "votes_sent": len(times),
            "votes_stored": Vote.objects.count() - before,
            **{f"p{round(share * 100)}_ms": round(percentile(times, share), 1) for share in (0.5, 0.95, 0.99)},
        }
