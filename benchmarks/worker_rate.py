"""Titles a second through a real Celery worker into the database, beside the bare library on the same titles.

Both have the model loaded and warm on other titles. The worker's time runs from the request until the run is ready.
"""

import csv
import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.harness import django_in_process, up
from benchmarks.services import until
from benchmarks.title_data import WARM_UP, any_default_model, model_store, titles_or_invented
from rewriter import Product, load


def run(data: Path | None) -> dict[str, Any]:
    products = titles_or_invented(data, "recovery", 5000)
    warm_up = [Product(WARM_UP)]
    with model_store() as store, django_in_process() as environment:
        from annotations.generation.training import add_model

        folder = any_default_model(store, data)
        with up(environment):
            generator = add_model(folder=Path(folder), name="Default")
            _, in_worker = (_rate_in_worker(generator, some) for some in (warm_up, products))
        library = load(folder)
        library.rewrite(warm_up)
        began = time.perf_counter()
        library.rewrite(products)
        bare = len(products) / (time.perf_counter() - began)
    return {
        "bare_titles_per_s": round(bare),
        "worker_titles_per_s": round(in_worker),
        "share": round(in_worker / bare, 2),
    }


def _rate_in_worker(generator: Any, products: Sequence[Product]) -> float:
    from django.core.files.base import ContentFile

    from annotations.catalogue.models import Batch
    from annotations.catalogue.uploads import import_file
    from annotations.generation.models import Run
    from annotations.generation.runs import start_run

    text = io.StringIO()
    rows = ([at, each.title, each.brand, each.category] for at, each in enumerate(products))
    csv.writer(text).writerows([["id", "title", "brand", "category"], *rows])
    upload = import_file(user=None, file=ContentFile(text.getvalue().encode(), name="titles.csv"))
    batch = until(Batch.objects.filter(pk=upload.pk, ready=True).first)
    began = time.perf_counter()
    until(Run.objects.filter(pk=start_run(batch=batch, generator=generator, user=None).pk, ready=True).exists)
    return batch.product_count / (time.perf_counter() - began)
