"""Studies whose every vote is scripted."""

import csv
import io
import json

import pytest
from django.core.management import call_command
from django.utils import timezone

from annotations.accounts.people import add_person
from annotations.catalogue.models import Batch, Catalogue, Product
from annotations.generation.models import Generator, Run
from annotations.studies.models import Assignment, Pair, Study

SCORES = {"g": 1, "s": 0, "b": -1}
RATERS = ["Ann", "Bo", "Cy"]


class Script:
    """An open study with three raters. Baselines are made as they are named."""

    def __init__(self):
        catalogue = Catalogue.objects.create(name="Shop")
        batch = Batch.objects.create(catalogue=catalogue, name="Feed", ready=True, attribute_names=["2024"])
        generator, _ = Generator.objects.get_or_create(name="Model", method="model", ready=True)
        run = Run.objects.create(batch=batch, generator=generator, version="v1", ready=True)
        self.study = Study.objects.create(
            name="Spring titles", batch=batch, candidate=run, seed=1, state="open", opened_at=timezone.now()
        )
        self.seats = {name: self.study.seats.create(rater=add_person(name=name)) for name in RATERS}
        self.ranks = iter(range(10**6))

    def pair(self, votes="", *, baseline="Original", kind="real", attributes=None, **fields):
        """`votes` has a letter for each rater: g, s, b, or - for none."""
        study, rank = self.study, next(self.ranks)
        against, _ = study.baselines.get_or_create(name=baseline)
        product = Product.objects.create(batch=study.batch, sku=f"{rank:05}", attributes=attributes or {})
        fields = {"cluster": rank, "baseline_title": "Red Mug", "candidate_title": "Mug Red"} | fields
        pair = Pair.objects.create(
            study=study, kind=kind, rank=rank, baseline=against, product=product, sku=product.sku, **fields
        )
        if counter := {"real": "pair_count", "unchanged": "unchanged_count"}.get(kind):
            for row in (study, against):
                setattr(row, counter, getattr(row, counter) + 1)
                row.save()
        for name, letter in zip(RATERS, votes, strict=False):
            if letter != "-":
                self.vote(pair, name, letter, purpose=kind, left=(rank + RATERS.index(name)) % 2 == 0)
        return pair

    def pairs(self, votes, times, **fields):
        return [self.pair(votes, **fields) for _ in range(times)]

    def vote(self, pair, name, letter, *, purpose="real", left=True, **fields):
        score = SCORES[letter]
        choice = "same" if not score else "left" if (score == 1) == left else "right"
        fields = {"state": "voted", "milliseconds": 2000, "voted_at": timezone.now(), "revision": 1} | fields
        return Assignment.objects.create(
            seat=self.seats[name], pair=pair, purpose=purpose, candidate_left=left, score=score, choice=choice, **fields
        )

    def hold(self, pair, name):
        return Assignment.objects.create(seat=self.seats[name], pair=pair, purpose="real", candidate_left=True)

    def exclude(self, name, reason=""):
        self.study.seats.filter(pk=self.seats[name].pk).update(excluded=True, exclusion_reason=reason)

    def change(self, **fields):
        Study.objects.filter(pk=self.study.pk).update(**fields)
        self.study.refresh_from_db()


@pytest.fixture
def script(db):
    return Script()


@pytest.fixture
def full(script):
    """Two baselines, variants, an unchanged and an unvoted pair, a check, a repeat and an excluded rater."""
    script.pairs("ggb", 12, category="Home > Mugs")
    script.pairs("gsb", 4, category="Home > Mugs", cluster=900)
    repeated = script.pair("bbb", category="Toys")
    script.vote(repeated, "Ann", "g", purpose="repeat")
    script.pair()
    script.pairs("", 2, kind="unchanged")
    script.pairs("sbg", 5, baseline="=Rules")
    script.pair("ggb", kind="check", expected=1)
    script.exclude("Cy", "Cy clicked at random")
    return script


@pytest.fixture
def get(researcher, api_of):
    """`get(script, "report/")` is the API's answer for a path under the study."""
    api = api_of(researcher)
    return lambda script, path, **query: api.get(f"/api/studies/{script.study.pk}/{path}", query)


@pytest.fixture
def export(get):
    return lambda script, name, **query: get(script, f"exports/{name}", **query).getvalue()


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def run_gsb(path, *flags):
    out, err = io.StringIO(), io.StringIO()
    call_command("gsb", str(path), *flags, stdout=out, stderr=err)
    return json.loads(out.getvalue()) if "--json" in flags else out.getvalue(), err.getvalue()
