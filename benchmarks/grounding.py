"""Sends schemathesis's requests with real ids, names and files put in, so that they get past the first check.

Each runs in this process, in a transaction that is rolled back. So all meet the same shop, and no job ever starts.
"""

import shutil
import tempfile
import traceback
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any
from urllib.parse import quote, urlencode

import hypothesis
import schemathesis
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection, transaction
from rest_framework.test import APIClient

from annotations.accounts.models import ApiToken, User
from annotations.accounts.people import first_admin
from annotations.accounts.tokens import create_token
from annotations.catalogue.models import Batch, Catalogue, Picture
from annotations.catalogue.uploads import import_file
from annotations.experiments.models import Experiment
from annotations.generation.models import Generator, Run
from annotations.jobs.control import cancel_job
from annotations.jobs.models import Job
from annotations.learning.models import Retraining
from annotations.publishing.models import Decision, FeedUrl, Release, Ruling
from annotations.publishing.releases import publish
from annotations.reports.breakdowns import DIMENSIONS
from annotations.studies.models import Assignment, Pair, Study
from annotations.studies.seats import flags
from benchmarks.harness import finish_jobs
from benchmarks.shop import make_shop
from tests import cast
from tests.feeds.samples import image_of, zip_of

REAL_SHARE = 0.9
NAMED_BY: dict[Any, tuple[str, ...]] = {
    ApiToken: ("tokens",),
    Batch: ("batch", "batches"),
    Catalogue: ("catalogue", "catalogues"),
    Decision: ("decisions",),
    Experiment: ("experiments",),
    FeedUrl: ("feed-urls",),
    Generator: ("generator", "generators"),
    Job: ("jobs",),
    Picture: ("digest",),
    Release: ("releases",),
    Retraining: ("retrainings",),
    Ruling: ("rulings",),
    Run: ("candidate", "compare_with", "runs"),
    Study: ("rating", "studies", "study"),
    User: ("people", "rater"),
}
ONLY_IN = {("file", "feed-urls"): ["supplemental.tsv"], ("name", "PUT /api/people"): ["admin", "rater 0", "rater 1"]}
PRODUCTS = cast.csv_of(cast.rows(5))
REPORT = ("Item ID,Impr.,Clicks,Cost,Conv.\n" + "".join(f"sku-{n},900,{n},9.50,1\n" for n in range(30))).encode()
IDS = b"id,title\n" + b"".join(b"sku-%d,Lamp\n" % n for n in range(30))
IMAGES = zip_of({"a.png": image_of()})


def furnish() -> dict[str, list[Any]]:
    """Make things in every state that an operation needs. Returns real values, by the name of a field or path."""
    admin, shop = first_admin(), make_shop(60)
    publish(catalogue=shop.batch.catalogue, name="Later", user=admin)
    finish_jobs()
    pictured = [row | {"image": "missing.png" if at == 5 else "a.png"} for at, row in enumerate(cast.rows(6))]
    live = cast.make_study(pictured, raters=[admin], images=ContentFile(IMAGES, name="images.zip"))
    flagged, *cards = cast.hand_of(live, admin)
    cast.cast(live, admin, flagged, "flag")
    draft = cast.make_study(3, opened=False)
    cast.make_run(draft.batch, "other")
    import_file(user=admin, file=ContentFile(PRODUCTS, name="preview.csv"), preview=True)
    for stop in (True, False):
        job = import_file(user=admin, file=ContentFile(cast.csv_of(cast.rows(7 + stop)), name="waiting.csv")).job
        if job and stop:
            cancel_job(job=job)
    create_token(user=admin, name="spare")
    ids = {
        name: list(model.objects.values_list("pk", flat=True)) for model, names in NAMED_BY.items() for name in names
    }
    return ids | {
        "baseline": ["Original"],
        "by": list(DIMENSIONS),
        "card": [str(token) for token in Assignment.objects.filter(seat__rater=admin).values_list("token", flat=True)],
        "column": ["new"],
        "confirm": [shop.name, live.name, "sample"],
        "flag": [flags(live).get().pk],
        "id": ["sku-1", "sku-2", cards[0].pair.sku],
        "pair": list(Pair.objects.filter(study=draft).values_list("pk", flat=True)),
        "page": [1],
    }


class Sender:
    def __init__(self, real: dict[str, list[Any]], pristine: Path) -> None:
        self.real, self.pristine, self.random = real, pristine, Random(1)
        self.client = APIClient(SERVER_NAME="127.0.0.1", raise_request_exception=True)
        self.client.credentials(HTTP_AUTHORIZATION=f"Bearer {create_token(user=first_admin(), name='real')[1]}")
        self.accepted: Counter[str] = Counter()
        self.errors: dict[str, str] = {}
        self.sent = 0

    def send(self, case: Any) -> None:
        label, path = case.operation.label, case.operation.path
        for name, value in (case.path_parameters or {}).items():
            real = self.real.get(path.split("/")[2] if name == "id" else name)
            path = path.replace(f"{{{name}}}", quote(str(self.random.choice(real) if real else value)))
        query = {name: value for name, value in self._ground(case.query or {}, label).items() if name != "cursor"}
        body = self._ground(case.body, label) if isinstance(case.body, dict) else {}
        options = self._encoded(body, label)
        with transaction.atomic():
            try:
                response = getattr(self.client, case.method.lower())(f"{path}?{urlencode(query)}", **options)
                b"".join(response)
                connection.check_constraints()
                self.accepted[label] += response.status_code < 300
            except Exception:
                self.errors[label] = f"{path} {query} {body}\n{traceback.format_exc()}"
            transaction.set_rollback(True)
        self.sent += 1
        if case.method != "GET":
            shutil.copytree(self.pristine, settings.MEDIA_ROOT, dirs_exist_ok=True)

    def _ground(self, value: Any, label: str, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key: self._ground(each, label, key) for key, each in value.items() if key != "url"}
        if isinstance(value, list):
            return [self._ground(each, label, name) for each in value]
        real = next((values for (key, part), values in ONLY_IN.items() if key == name and part in label), None)
        real = real or self.real.get(name)
        return self.random.choice(real) if real and self.random.random() < REAL_SHARE else value

    def _encoded(self, body: dict[str, Any], label: str) -> dict[str, Any]:
        files = {"images": IMAGES, "past": REPORT, "taxonomy": b"1 - Kitchen\n"}
        if "feed-urls" not in label:
            files["file"] = REPORT if "reports" in label else IDS if "platform-ids" in label else PRODUCTS
        if not (given := files.keys() & body.keys()):
            return {"data": body, "format": "json"} if body else {}
        plain = {name: value for name, value in body.items() if isinstance(value, str | int | float)}
        text = {name: str(value).encode(errors="replace").decode() for name, value in plain.items()}
        return {"data": text | {name: ContentFile(files[name], name=f"{name}.csv") for name in given}}


def fuzz_with_real_ids(examples: int) -> dict[str, Any]:
    real = furnish()
    with tempfile.TemporaryDirectory() as folder:
        sender = Sender(real, shutil.copytree(settings.MEDIA_ROOT, Path(folder, "files")))
        schema = schemathesis.openapi.from_dict(
            sender.client.get("/api/schema/", HTTP_ACCEPT="application/json").json()
        )
        operations = [result.ok() for result in schema.get_all_operations()]  # type: ignore[union-attr, unused-ignore]
        for operation in operations:

            @hypothesis.seed(1)
            @hypothesis.settings(
                max_examples=examples,
                deadline=None,
                database=None,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(operation.as_strategy())
            def attempt(case: Any) -> None:
                sender.send(case)

            attempt()
    for label, error in sender.errors.items():
        print(label, error)
    return {
        "requests": sender.sent,
        "accepted": sender.accepted.total(),
        "operations": len(operations),
        "never_accepted": [each.label for each in operations if not sender.accepted[each.label]],
        "operations_with_server_errors": list(sender.errors),
    }
