"""Every page and API route that answers a GET, at 1,000 products and at 100,000 with 300,000 simulated votes.

Through gunicorn on PostgreSQL; each time is the median of three. Downloads are timed to their first byte, as the report
and release benchmarks time them whole. A route that ran a query for each row would show many queries, or more at the
larger size. The commands that need no model are timed on a one-line file.
"""

import http.client
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from benchmarks.harness import MANAGE, django_in_process, gunicorn

SHOWN = 8


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment, gunicorn(environment) as server:
        sizes = {f"{size}_products": _time_routes(server.url, size) for size in (1000, 100_000)}
        return sizes | {"command_ms": _time_commands(Path(environment["TITLELAB_DATA"]))}


def _time_routes(url: str, size: int) -> dict[str, Any]:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from annotations.accounts.people import first_admin
    from annotations.studies.models import Assignment
    from annotations.studies.seats import seat_rater
    from benchmarks.raters import advance, make_study, signed_in_client
    from benchmarks.routes import urls_around

    study, _ = make_study(size, 8)
    advance(study, rounds=2, ranks=size, seats=8)
    seat_rater(study=study, rater=first_admin())
    client = signed_in_client(first_admin())
    cookie = {"Cookie": client.cookies.output(attrs=[], header="", sep=";")}

    def first_byte_ms(path: str) -> float:
        link, began = http.client.HTTPConnection(urlsplit(url).netloc), time.perf_counter()
        link.request("GET", path, headers=cookie)
        link.getresponse().close()
        return (time.perf_counter() - began) * 1000

    times, queries = {}, {}
    for path in urls_around(Assignment.objects.filter(seat__study=study)[0]):
        with CaptureQueriesContext(connection) as captured:
            status = client.get(path).status_code
        if status >= 500:
            raise AssertionError(f"{path} answered {status}")
        if status == 200:
            queries[path], times[path] = len(captured), round(median(first_byte_ms(path) for _ in range(3)))
    return {"routes": len(times), "slowest_ms": _largest(times), "most_queries": _largest(queries)}


def _largest(figures: dict[str, int]) -> dict[str, int]:
    return dict(sorted(figures.items(), key=lambda item: -item[1])[:SHOWN])


def _time_commands(folder: Path) -> dict[str, int]:
    (products := folder / "products.csv").write_text("id,title\n1,Hot Sale Steel Kettle\n")
    (votes := folder / "votes.csv").write_text("item,rater,label\n1,a,good\n2,a,bad\n")
    commands: list[list[Any]] = [
        ["inspect", products],
        ["rewrite", products, "--generator", "rules", "--out", folder / "out.csv"],
        ["evaluate", products, "--generator", "rules"],
        ["gsb", votes],
        ["signin_link"],
    ]

    def milliseconds(command: list[Any]) -> float:
        began = time.perf_counter()
        subprocess.run([*MANAGE, *command], check=True, capture_output=True)
        return (time.perf_counter() - began) * 1000

    return {command[0]: round(median(milliseconds(command) for _ in range(3))) for command in commands}
