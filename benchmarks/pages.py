"""Every page and API route, and the main forms, at 1,000 products and at 100,000 with 300,000 simulated votes.

Through gunicorn on PostgreSQL, in a shop that has a release and an experiment. A GET's time is the median of five, and
`first_loads` has the slowest of the five: a process's first look at a study or run reads what it then keeps. A form is
sent once. Filters and late pages are walked too. Downloads are timed to their first byte and listed apart, as
the report and release benchmarks time them whole. A route that ran a query for each row would show many queries, or
more at the larger size. The commands that need no model are timed on a one-line file.
"""

import subprocess
import time
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

import requests

from benchmarks.harness import MANAGE, django_in_process, gunicorn

if TYPE_CHECKING:
    from annotations.studies.models import Study

LIMIT_MS = 300
SHOWN = 8
CSRF = "c" * 32


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment, gunicorn(environment) as server:
        from benchmarks.shop import make_shop

        sizes = {f"{size}_products": time_routes(server.url, make_shop(size)) for size in (1000, 100_000)}
        return sizes | {"command_ms": _time_commands(Path(environment["TITLELAB_DATA"]))}


def time_routes(url: str, study: "Study") -> dict[str, Any]:
    """The last form deletes the study."""
    from django.conf import settings
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    from annotations.accounts.people import first_admin
    from annotations.jobs.control import cancel_job
    from annotations.jobs.models import ACTIVE, Job
    from benchmarks.raters import signed_in_client
    from benchmarks.visits import forms_of, pages_of

    client, session = signed_in_client(first_admin()), requests.Session()
    session.trust_env, session.headers["X-CSRFToken"] = False, CSRF
    session.cookies.update({name: cookie.value for name, cookie in client.cookies.items()})
    session.cookies[settings.CSRF_COOKIE_NAME] = CSRF

    def first_byte_ms(method: str, path: str, form: dict[str, Any] | None = None) -> float:
        began = time.perf_counter()
        with session.request(method, url + path, data=form, stream=True, allow_redirects=False) as response:
            next(response.iter_content(1), None)
        took = (time.perf_counter() - began) * 1000
        if response.status_code >= 400:
            raise AssertionError(f"{method} {path} answered {response.status_code}")
        return took

    pages, first_loads, downloads, forms, queries = {}, {}, {}, {}, {}
    for path in pages_of(study):
        with CaptureQueriesContext(connection) as captured:
            response = client.get(path)
        if response.status_code >= 500:
            raise AssertionError(f"{path} answered {response.status_code}")
        if response.status_code == 200:
            queries[path], loads = len(captured), [first_byte_ms("GET", path) for _ in range(5)]
            if response.streaming:
                downloads[path] = round(median(loads))
            else:
                pages[path], first_loads[path] = round(median(loads)), round(max(loads))
    for name, method, path, form in forms_of(study):
        forms[name] = round(first_byte_ms(method, path, form))
        for job in Job.objects.filter(state__in=ACTIVE):  # no worker runs, and a waiting job bars some later forms
            cancel_job(job=job)
    timed = {"pages": pages, "first_loads": first_loads, "downloads": downloads, "forms": forms}
    return {kind: _summary(times) for kind, times in timed.items()} | {"most_queries": _largest(queries, SHOWN)}


def _summary(times: dict[str, int]) -> dict[str, Any]:
    """The slowest few, and every one that is over the limit."""
    over = sum(took > LIMIT_MS for took in times.values())
    return {"timed": len(times), f"over_{LIMIT_MS}_ms": over, "slowest_ms": _largest(times, max(over, SHOWN))}


def _largest(figures: dict[str, int], count: int) -> dict[str, int]:
    return dict(sorted(figures.items(), key=lambda item: -item[1])[:count])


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
