"""How fast the report and its exports are, and what they cost a rater.

Two open studies of simulated votes, 3,000 and 1,000,000 at three a pair, are written straight into a scratch database.
Everything is then timed over HTTP against `manage.py up`, whose single web process is the worst case for a rater.

- page_ms: the median of several loads of each page. Nothing is cached.
- csv: the large study's votes, and how much the server's memory grew meanwhile.
- vote_ms: one rater voting in a third study, every 50 ms: alone, during that export, and as the large report loads.
"""

import json
import statistics
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import psutil
import requests
from django.db.models import Model

from benchmarks.coverage import PAPER, simulate
from benchmarks.harness import Server, django_in_process, percentile, up

if TYPE_CHECKING:
    from annotations.accounts.models import User
    from annotations.studies.models import Study

SIZES = {"3,000 votes": 1000, "1,000,000 votes": 333_334}
PAGES = ("report/", "report/breakdown/", "report/pairs/", "report/raters/")
CHOICES = {1: "left", 0: "same", -1: "right"}
ORIGINAL = "Hot Sale New Stainless Steel, Insulated Leakproof Outdoor Travel Water Bottle 750 ml, Model {}"
REWRITTEN = "Water Bottle 750 ml Stainless Steel, Insulated Leakproof Outdoor Travel Model {} Hot Sale New"


def fill(model: type[Model], columns: list[str], rows: Iterable[tuple], **same: Any) -> None:
    """Insert rows that differ only in `columns`. The others hold `same`, or else the model's defaults."""
    from annotations.bulk import insert_rows, refresh_statistics

    fields = [field for field in model._meta.concrete_fields if not (field.primary_key or field.generated)]
    defaults = {field.attname: field.get_default() for field in fields if field.attname not in columns} | same
    shared = tuple(json.dumps(value) if isinstance(value, list | dict) else value for value in defaults.values())
    insert_rows(model, [*defaults, *columns], (shared + row for row in rows))
    refresh_statistics(model)


def make_study(pairs: int, raters: list["User"], *, voted: bool) -> "Study":
    from annotations.catalogue.models import Batch, Catalogue
    from annotations.generation.models import Generator, Run
    from annotations.studies.models import Pair, Study

    batch = Batch.objects.create(catalogue=Catalogue.objects.create(name=str(uuid.uuid4())), name="Feed", ready=True)
    run = Run.objects.create(batch=batch, generator=Generator.objects.create(name="Model", method="model"), ready=True)
    study = Study.objects.create(name="Study", batch=batch, candidate=run, seed=1, state="open", pair_count=pairs)
    baseline = study.baselines.create(name="Original", pair_count=pairs)
    seats = [study.seats.create(rater=rater).pk for rater in raters]
    columns = ["rank", "cluster", "sku", "brand", "category", "baseline_title", "candidate_title"]
    rows = (
        (rank, n, f"P{n}", f"Brand {n % 500}", f"Home > Shelf {n % 40}", ORIGINAL.format(n), REWRITTEN.format(n))
        for n, rank in enumerate(np.random.default_rng(0).permutation(pairs).tolist())
    )
    details = {"description": "word " * 60, "attributes": {"colour": "blue"}, "confidence": 0.7312}
    fill(Pair, columns, rows, study_id=study.pk, baseline_id=baseline.pk, kind="real", taken=3 * voted, **details)
    if voted:
        _add_votes(list(study.pairs.order_by("rank").values_list("pk", flat=True)), seats)
    return study


def _add_votes(pairs: list[int], seats: list[int]) -> None:
    from annotations.studies.models import Assignment

    votes = simulate(np.random.default_rng(0), PAPER, len(pairs))
    rows = (
        (uuid.uuid4().hex, pairs[pair], seats[(pair + turn) % len(seats)], score, CHOICES[score], 1000 + pair % 5000)
        for pair, turn, score in zip(votes.pair.tolist(), votes.rater.tolist(), votes.score.tolist(), strict=True)
    )
    same = {"purpose": "real", "state": "voted", "candidate_left": True, "voted_at": "2026-01-01 12:00:00"}
    fill(Assignment, ["token", "pair_id", "seat_id", "score", "choice", "milliseconds"], rows, **same)


def session_of(user: "User") -> requests.Session:
    from django.conf import settings

    from annotations.accounts.tokens import create_token
    from benchmarks.raters import signed_in_client

    client, session = signed_in_client(user), requests.Session()
    session.trust_env = False
    session.cookies[settings.SESSION_COOKIE_NAME] = client.cookies[settings.SESSION_COOKIE_NAME].value
    session.headers["Authorization"] = f"Bearer {create_token(user=user, name='benchmark')[1]}"
    session.hooks["response"].append(lambda response, **_: response.raise_for_status())
    return session


def page_ms(session: requests.Session, url: str, *, loads: int) -> int:
    times = []
    for _ in range(loads):
        began = time.perf_counter()
        session.get(url, allow_redirects=False).content.index(b"</main>")
        times.append(time.perf_counter() - began)
    return round(1000 * statistics.median(times))


def export(session: requests.Session, url: str, server: Server) -> dict[str, int]:
    family = [root := psutil.Process(server.process.pid), *root.children(recursive=True)]
    web = next(each for each in family if any(link.status == psutil.CONN_LISTEN for link in each.net_connections()))
    before = peak = web.memory_info().rss
    began, lines = time.perf_counter(), 0
    for chunk in session.get(url, stream=True).iter_content(1 << 22):
        lines += chunk.count(b"\n")
        peak = max(peak, web.memory_info().rss)
    seconds = time.perf_counter() - began
    return {"votes": lines - 1, "votes_per_s": round((lines - 1) / seconds), "memory_growth_mb": (peak - before) >> 20}


def vote_during(work: Callable[[], Any], session: requests.Session, url: str) -> tuple[dict[str, float], Any]:
    """A rater's times per vote for as long as the work lasts, and the work's result."""
    times, cards = [], session.post(url, json={}).json()["hand"]["cards"]
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while not running.done():
            turn = {"votes": [{"card": cards.pop(0)["id"], "choice": "left"}], "deal": len(cards) <= 12}
            began = time.perf_counter()
            outcome = session.post(url, json=turn).json()
            times.append(1000 * (time.perf_counter() - began))
            cards = outcome["hand"]["cards"] if "hand" in outcome else cards
            time.sleep(0.05)
    return {"median": round(percentile(times, 0.5), 1), "p95": round(percentile(times, 0.95), 1)}, running.result()


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment:
        from django.db import connection

        from annotations.accounts.people import add_person

        raters = [add_person(name=f"rater {number}") for number in range(20)]
        studies = {name: make_study(pairs, raters, voted=True) for name, pairs in SIZES.items()}
        ongoing = make_study(20_000, raters, voted=False)
        researcher, rater = session_of(add_person(name="researcher", role="researcher")), session_of(raters[0])
        with up(environment) as server:
            small, large = (f"{server.url}/studies/{study.pk}/" for study in studies.values())
            voting = f"{server.url}/api/rating/{ongoing.pk}/"
            alone, _ = vote_during(lambda: time.sleep(5), rater, voting)
            exporting, csv = vote_during(lambda: export(researcher, large + "exports/votes.csv", server), rater, voting)
            reading, _ = vote_during(lambda: page_ms(researcher, large + "report/", loads=5), rater, voting)
            return {
                "database": connection.vendor,
                "page_ms": {
                    name: {page: page_ms(researcher, url + page, loads=loads) for page in PAGES}
                    for name, url, loads in zip(SIZES, (small, large), (9, 3), strict=True)
                },
                "csv": csv,
                "vote_ms": {"alone": alone, "during the export": exporting, "during reports": reading},
            }
