"""Running a generator over a batch."""

import json
import time
from functools import lru_cache

from django.db import transaction
from django.db.models import F

import rewriter
from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.bulk import insert_rows, refresh_statistics
from annotations.catalogue.models import Batch, TextKind
from annotations.errors import Refusal
from annotations.generation.landing_pages import check_not_reading
from annotations.generation.model_store import local_folder
from annotations.generation.models import Generator, Method, Rewrite, Run
from annotations.generation.sources import read_products
from annotations.jobs.control import delete_job, start_job_on
from annotations.jobs.models import Queue
from annotations.jobs.parts import split
from annotations.jobs.presence import live_workers
from annotations.jobs.work import Work
from rewriter.cleaning import clean_title
from rewriter.headlines.generator import HeadlineGenerator
from rewriter.headlines.text import MOST_HEADLINES

FIRST_CHUNK, FIRST_ADS, LARGEST_CHUNK = 256, 48, 8192
SMALLEST_SHARE = 1000  # fewer products are not worth loading the model again
COLUMNS = ("run_id", "product_id", "text", "changed", "confidence", "reason", "runners_up")


class ColumnTitles(rewriter.Generator):
    """Titles that an outside system wrote into a column of the file."""

    version = "column"

    def __init__(self, column: str) -> None:
        self.column = column

    def _rewrite(self, products: list[rewriter.Product]) -> list[rewriter.Rewrite]:
        cells = [(clean_title(product.attributes.get(self.column, "")), product.title) for product in products]
        return [rewriter.Rewrite(cell or title, reason="" if cell else "The cell is empty.") for cell, title in cells]


def untrained_generator(*, batch: Batch, method: str, column: str = "") -> Generator:
    """The rules, the completer, or a column of the batch's file."""
    if method == Method.COMPLETE and batch.catalogue.kind == TextKind.HEADLINE:
        raise Refusal("The completer is for product titles. For search ads, choose the rules or a model.")
    if method == Method.COLUMN:
        column = _find_column(batch, column)
        name = f"Column “{column[:200]}”"
    else:
        column, name = "", Method(method).label
    identity = {"kind": batch.catalogue.kind, "method": method, "column": column}
    return Generator.objects.get_or_create(**identity, defaults={"name": name, "ready": True})[0]


def _find_column(batch: Batch, wanted: str) -> str:
    names: list[str] = batch.attribute_names
    alike = [name for name in names if name.casefold().split() == wanted.casefold().split()]
    if not alike:
        raise Refusal(f"{batch} has no column “{wanted}”. Its other columns are: {', '.join(names) or 'none'}.")
    return wanted if wanted in alike else alike[0]


@transaction.atomic
def start_run(*, batch: Batch, generator: Generator, user: User | None, per_ad: int = 1) -> Run:
    if not batch.ready:
        raise Refusal(f"{batch} has not been imported yet.")
    if not generator.ready:
        raise Refusal(f"{generator} has not finished training.")
    if generator.kind != batch.catalogue.kind:
        raise Refusal(f"{generator} writes another kind of text than {batch} holds.")
    if generator.method == Method.COLUMN:
        _find_column(batch, generator.column)
    if not 1 <= per_ad <= (MOST_HEADLINES if generator.kind == TextKind.HEADLINE else 1):
        raise Refusal(f"A run writes one title for a product, and from 1 to {MOST_HEADLINES} headlines for an ad.")
    check_not_reading(batch)
    run = Run.objects.create(batch=batch, generator=generator, per_ad=per_ad, created_by=user)
    title = f"Write {generator.kind}s for {batch} with {generator}"
    start_job_on(run, kind="generate", queue=Queue.GENERATE, title=title, user=user)
    return run


def continue_run(work: Work) -> bool:
    run = Run.objects.select_related("batch", "generator").get(pk=work.subject_id)
    if not work.cursor and len(shares := _shares(run)) > 1:
        split(work, shares)
        return False
    if not work.cursor.get("split") and not _write(work, run):
        return False
    if not work.job.parent_id:
        refresh_statistics(Rewrite)
        with work.commit():
            Run.objects.filter(pk=run.pk).update(ready=True)
    return True


def _shares(run: Run) -> list[dict[str, int]]:
    """A stretch of the batch for each worker."""
    count = run.batch.product_count
    workers = max(min(len(live_workers(Queue.GENERATE)), count // SMALLEST_SHARE), 1)
    ids, starts = (
        run.batch.products.order_by("pk").values_list("pk", flat=True),
        range(0, count, -(-count // workers) or 1),
    )
    return [{"after": ids[start] - 1, "count": min(starts.step, count - start)} for start in starts]


def _write(work: Work, run: Run) -> bool:
    """Carry on with this job's stretch of the batch. False when it gives way to another job."""
    done, count = work.cursor.get("done", 0), work.cursor.get("count", run.batch.product_count)
    if not done:
        work.report(stage="Loading the generator")
    generator, first = _load(run.generator), FIRST_CHUNK
    if isinstance(generator, HeadlineGenerator):
        generator, first = generator.giving(run.per_ad), FIRST_ADS
    row, size = Run.objects.filter(pk=run.pk, version__in=("", generator.version)), work.cursor.get("size", first)
    while products := read_products(
        run.batch.products.all(), after=work.cursor.get("after", 0), limit=min(size, count - done)
    ):
        work.report(stage=f"Writing {run.generator.kind}s")
        began = time.monotonic()
        rows = [
            (run.pk, pk, new.text, new.text != product.title, new.confidence, new.reason, json.dumps(new.runners_up))
            for (pk, product), new in zip(products.items(), generator.rewrite(list(products.values())), strict=True)
        ]
        if time.monotonic() - began < 1:  # a chunk of a second or two suits a laptop and a GPU alike
            size = min(size * 2, LARGEST_CHUNK)
        done += len(rows)
        totals = {"total": F("total") + len(rows), "changed": F("changed") + sum(row[3] for row in rows)}
        with work.commit(fraction=done / count, after=max(products), done=done, size=size):
            insert_rows(Rewrite, COLUMNS, rows)
            if not row.update(**totals, version=generator.version, device=generator.device):
                raise Refusal(f"{run.generator} changed since this run began. Start a new run.")
        if work.should_yield():
            return False
    return True


def _load(generator: Generator) -> rewriter.Generator:
    if generator.method == Method.COLUMN:
        return ColumnTitles(generator.column)
    if generator.method == Method.MODEL:
        return _load_model(str(local_folder(generator)))
    return rewriter.load(generator.method, kind=generator.kind)


_load_model = lru_cache(maxsize=2)(rewriter.load)


@transaction.atomic
def delete_run(*, run: Run, user: User | None = None) -> None:
    if run.studies.exists() or run.baselines.exists():
        raise Refusal("A study uses these titles. Delete the study first.")
    delete_job(run.job)
    audit(user, f"Deleted the {run.generator.kind}s by {run} for {run.batch}")
    run.delete()
