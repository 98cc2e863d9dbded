"""Simulated raters over real HTTP, and studies of any size for them to vote in. Needs Django to be set up."""

import http.client
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection
from django.test import Client

from annotations.accounts.models import User
from annotations.accounts.people import add_person
from annotations.catalogue.uploads import import_file
from annotations.generation.runs import start_run, untrained_generator
from annotations.studies.dealing import HAND
from annotations.studies.design import create_study
from annotations.studies.lifecycle import open_study
from annotations.studies.models import ROUND, Study
from annotations.studies.seats import seat_rater
from benchmarks.harness import finish_jobs

Call = Callable[[str, Any], Any]


def title_pairs(count: int) -> Iterator[tuple[str, str]]:
    for number in range(count):
        details = f"Portable Wireless Black Large Office Home {number % 90 + 10}-Pack"
        yield f"NX-{number} {details} Norvella Desk Lamp", f"Norvella Desk Lamp {details} NX-{number}"


def make_study(count: int, raters: int) -> tuple[Study, list[User]]:
    """With the default design: three votes a pair, practice, and 5% of checks."""
    pairs = enumerate(title_pairs(count))
    lines = (f"sku-{at},{old},Norvella,Home > Shelf {at % 40},{new}\n" for at, (old, new) in pairs)
    text = "id,title,brand,category,new\n" + "".join(lines)
    batch = import_file(user=None, file=ContentFile(text.encode(), name="pairs.csv"))
    finish_jobs()
    batch.refresh_from_db()
    run = start_run(batch=batch, generator=untrained_generator(batch=batch, method="column", column="new"), user=None)
    finish_jobs()
    run.refresh_from_db()
    study = create_study(candidate=run, user=None)
    finish_jobs()
    people = [add_person(name=f"rater {number}") for number in range(raters)]
    for person in people:
        seat_rater(study=study, rater=person)
    open_study(study=study)
    return study, people


def advance(study: Study, *, rounds: int, ranks: int, seats: int) -> None:
    """Store the votes that take the queue to `ranks` in the round after `rounds`, shared among the first `seats`.

    Half are Good and a fifth Bad, at random. One in twenty has a reason tag, and one in a hundred a suggestion.
    """
    seat_ids = list(study.seats.order_by("pk").values_list("pk", flat=True))[:seats]
    turn = rounds * ROUND + ranks
    with connection.cursor() as cursor:
        cursor.execute(
            """
            WITH cards AS (
                INSERT INTO annotations_assignment (token, seat_id, pair_id, purpose, candidate_left, picture, state,
                    revision, choice, score, tags, comment, suggestion, voted_at, flag_reviewed)
                SELECT gen_random_uuid(), (%s::bigint[])[(rank + round) %% %s + 1], id, 'real', true, '', 'voted',
                    1, (ARRAY['right', 'same', 'left'])[score + 2], score,
                    CASE WHEN draw %% 20 = 0 THEN '["Clearer"]' ELSE '[]' END::jsonb, '',
                    CASE WHEN draw %% 100 = 1 THEN regexp_replace(candidate_title, '(\\S+) (.*)', '\\2 \\1')
                        ELSE '' END,
                    now(), false
                FROM annotations_pair, generate_series(0, 2) AS round,
                    LATERAL (SELECT abs(hashint4(rank * 3 + round) %% 1000) AS draw) AS draws,
                    LATERAL (SELECT (draw < 500)::int - (draw >= 800)::int AS score) AS scores
                WHERE study_id = %s AND kind = 'real' AND round >= taken AND round * %s + rank < %s
                ON CONFLICT DO NOTHING  -- where the seat was dealt the pair while it was being timed
                RETURNING id, pair_id, choice, tags, suggestion
            ), votes AS (
                INSERT INTO annotations_vote (assignment_id, revision, choice, tags, comment, suggestion, created_at)
                SELECT id, 1, choice, tags, '', suggestion, now() FROM cards
            )
            UPDATE annotations_pair SET taken = taken + added
            FROM (SELECT pair_id, count(*) AS added FROM cards GROUP BY pair_id) AS counts WHERE id = pair_id
            """,
            [seat_ids, seats, study.pk, ROUND, turn],
        )
        cursor.execute("VACUUM ANALYZE annotations_pair, annotations_assignment, annotations_vote")
        cursor.execute("CHECKPOINT")
    for seat in study.seats.filter(pk__in=seat_ids):
        seat.dealt = seat.taken = seat.assignments.filter(purpose="real").count()
        seat.turn = turn - 1
        seat.save()


def signed_in_client(user: User) -> Client:
    client = Client(SERVER_NAME="127.0.0.1")
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def connect(url: str, headers: dict[str, str]) -> Call:
    """A light keep-alive client, so that the two cores go to the server. It posts JSON, or gets without a body."""
    link = http.client.HTTPConnection(urlsplit(url).netloc, timeout=120)

    def call(path: str, body: Any) -> Any:
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            link.request(method, path, data, headers | {"Content-Type": "application/json"})
            response = link.getresponse()
            answer = response.read()
        except (OSError, http.client.HTTPException):
            link.close()  # the next call connects again
            raise
        if response.status >= 300:
            raise RuntimeError(f"{path} answered {response.status}: {answer[:200]!r}")
        return json.loads(answer)

    return call


def connect_as(url: str, user: User) -> Call:
    session, csrf = signed_in_client(user).cookies[settings.SESSION_COOKIE_NAME].value, "c" * 32
    cookies = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={csrf}"
    return connect(url, {"Cookie": cookies, "X-CSRFToken": csrf})


def cycles(call: Call, study: Study) -> Iterator[None]:
    """Votes as the page does: one a request, asking for more pairs whenever half the hand is used."""
    path = f"/api/rating/{study.pk}/"
    cards = call(path, {})["hand"]["cards"]
    while cards:
        vote = {"card": cards.pop(0)["id"], "choice": "left", "milliseconds": 2000}
        answer = call(path, {"votes": [vote], "deal": len(cards) <= HAND // 2})
        if answer["receipts"] != ["stored"]:
            raise RuntimeError(f"A vote was not stored: {answer}")
        cards = answer["hand"]["cards"] if "hand" in answer else cards
        yield


def cycles_per_second(raters: list[Iterator[None]], seconds: float) -> float:
    """Each rater votes again as soon as they can, until the time or the study runs out."""
    began = time.perf_counter()

    def rate(rater: Iterator[None]) -> int:
        done = 0
        for done, _ in enumerate(rater, 1):  # noqa: B007 - the last value is the count
            if time.perf_counter() - began > seconds:
                break
        return done

    with ThreadPoolExecutor(len(raters)) as pool:
        return sum(pool.map(rate, raters)) / (time.perf_counter() - began)
