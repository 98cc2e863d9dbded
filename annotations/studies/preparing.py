"""The job that turns a study's sample into pairs."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.db.models import F

import rewriter
from annotations.bulk import insert_rows, refresh_statistics
from annotations.catalogue.images import fetch_first
from annotations.catalogue.models import BatchImage, Product, TextKind
from annotations.generation.models import Rewrite
from annotations.jobs.work import Work
from annotations.studies.controls import add_checks, add_practice
from annotations.studies.details import visible_details
from annotations.studies.models import Baseline, Pair, PairKind, Study, StudyState
from annotations.studies.sampling import Sample, draw_sample, rank_of
from rewriter.headlines.ad import Ad

CHUNK = 2000
COLUMNS = (
    "baseline_id", "kind", "rank", "baseline_title", "candidate_title", "confidence", "study_id", "product_id",
    "image_id", "cluster", "sku", "brand", "category", "description", "display_url", "attributes", "explanation",
    "taken",
)  # fmt: skip
IMAGE = COLUMNS.index("image_id")


def continue_preparing(work: Work) -> bool:
    study = Study.objects.get(pk=work.subject_id)
    if study.state != StudyState.PREPARING:
        return True
    work.report(stage="Making pairs")
    sample = draw_sample(study)
    size = len(sample.products)
    for start in range(work.cursor.get("done", 0), size, CHUNK):
        rows = list(_pair_rows(study, sample, slice(start, start + CHUNK)))
        with work.commit(fraction=(start + CHUNK) / size, done=start + CHUNK):
            insert_rows(Pair, COLUMNS, rows)
            fetch_first(image_ids={row[IMAGE] for row in rows if row[IMAGE] and row[1] == PairKind.REAL})
            for (baseline_id, kind), count in Counter(row[:2] for row in rows).items():
                field = "pair_count" if kind == PairKind.REAL else "unchanged_count"
                Baseline.objects.filter(pk=baseline_id).update(**{field: F(field) + count})
                Study.objects.filter(pk=study.pk).update(**{field: F(field) + count})
        if work.should_yield():
            return False
    refresh_statistics(Pair)
    study.refresh_from_db()
    with work.commit():
        add_checks(study)
        add_practice(study)
        Study.objects.filter(pk=study.pk).update(state=StudyState.DRAFT)
    return True


def _pair_rows(study: Study, sample: Sample, part: slice) -> Iterator[tuple[Any, ...]]:
    ids = sample.products[part].tolist()
    fields = ("pk", "sku", "title", "brand", "category", "description", "attributes", "image")
    products = list(Product.objects.filter(pk__in=ids).order_by("pk").values_list(*fields, named=True))
    sources = {product.image for product in products} - {""}
    images = dict(BatchImage.objects.filter(batch=study.batch_id, source__in=sources).values_list("source", "pk"))
    hidden = set(study.batch.runs.values_list("generator__column", flat=True))
    baselines = list(study.baselines.all())
    runs = {run: _rewrites(run, ids) for run in {study.candidate_id, *(each.run_id for each in baselines)} if run}

    for product, cluster, place in zip(
        products, sample.clusters[part].tolist(), sample.places[part].tolist(), strict=True
    ):
        rewrite = runs[study.candidate_id][product.pk]
        candidate = rewrite.text
        titles = [
            _baseline_title(each, runs[each.run_id][product.pk], place) if each.run_id else product.title
            for each in baselines
        ]
        description, attributes, display_url = _context(study, product, {product.title, candidate, *titles}, hidden)
        shared = (
            candidate, rewrite.confidence, study.pk, product.pk, images.get(product.image), cluster, product.sku,
            product.brand, product.category, description, display_url, json.dumps(attributes), "", 0,
        )  # fmt: skip
        for number, (baseline, title) in enumerate(zip(baselines, titles, strict=True)):
            kind = PairKind.UNCHANGED if title == candidate else PairKind.REAL
            rank = rank_of(place=place, size=len(sample.products), baseline=number, baselines=len(baselines))
            if title and candidate:  # an ad may have no headline yet
                yield baseline.pk, kind.value, rank, title, *shared


def _context(study: Study, product: Any, titles: set[str], hidden: set[str]) -> tuple[str, dict[str, str], str]:
    """The description, attributes and display URL to show beside the titles."""
    if study.kind == TextKind.HEADLINE:  # the description is part of the ad, and is shown whole
        return product.description, {}, Ad.read(rewriter.Product("", attributes=product.attributes)).display_url
    description, attributes = visible_details(
        description=product.description, attributes=product.attributes, titles=titles, hidden_columns=hidden
    )
    return description, attributes, ""


def _rewrites(run_id: int, product_ids: list[int]) -> dict[int, Any]:
    rows = Rewrite.objects.filter(run=run_id, product__in=product_ids)
    return {row.product: row for row in rows.values_list("product", "text", "confidence", "runners_up", named=True)}


def _baseline_title(baseline: Baseline, rewrite: Any, place: int) -> str:
    """Of several runners-up, the product's random place picks one."""
    if baseline.runners_up and rewrite.runners_up:
        return rewrite.runners_up[place % len(rewrite.runners_up)]
    return rewrite.text
