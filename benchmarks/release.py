"""The time and memory of publishing a Merchant Center catalogue in which every product has an approved title.

It approves all by filter after a small simulated study, makes the release with its job, and writes each file as a
download does. Memory is Python's peak allocation while a file is written once more, at two sizes a factor of ten
apart. The larger catalogue is then split for an experiment, and two reports of a million rows are uploaded and read by
their jobs. It uses PostgreSQL where there is one.
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.experiment import PRODUCTS, write_report
from benchmarks.harness import django_in_process, finish_jobs

SIZES = (PRODUCTS // 10, PRODUCTS)
FILES = ("supplemental.tsv", "supplemental.xml", "own-file")


def _feed(size: int) -> bytes:
    lines = ["id\ttitle\tdescription\tlink\timage_link\tavailability\tprice\tbrand\tproduct_type\tnew"]
    lines += (
        f"sku-{n}\tNorvella Blue Steel Large Kettle K{n}\t{'A kettle for every kitchen. ' * 8}\thttps://shop.example/{n}"
        f"\t\tin stock\t19.99 USD\tNorvella\tKitchen > Shelf {n % 40}\tNorvella Kettle K{n} Blue Steel Large"
        for n in range(size)
    )
    return "\n".join(lines).encode()


def _timed(action: Callable[[], object]) -> dict[str, float]:
    began, used = time.perf_counter(), time.process_time()
    action()
    finish_jobs()
    return {"seconds": round(time.perf_counter() - began, 2), "cpu_seconds": round(time.process_time() - used, 2)}


def _measure(size: int) -> dict[str, Any]:
    from django.core.files.base import ContentFile

    from annotations.accounts.people import add_person
    from annotations.catalogue.uploads import import_file
    from annotations.publishing.approving import decide_all
    from annotations.publishing.files import download
    from annotations.publishing.proposals import Review, Selection
    from annotations.publishing.releases import publish
    from annotations.studies.design import create_study
    from annotations.studies.lifecycle import open_study
    from annotations.studies.seats import seat_rater
    from tests.cast import make_run, vote_all

    admin = add_person(name=f"admin {size}", role="admin")
    batch = import_file(user=admin, file=ContentFile(_feed(size), name=f"{size}.tsv"))
    finish_jobs()
    batch.refresh_from_db()
    run = make_run(batch)
    study = create_study(candidate=run, user=admin, sample_size=50, votes_per_pair=1, practice=False, check_rate=0)
    finish_jobs()
    seat_rater(study=study, rater=admin)
    open_study(study=study)
    vote_all(study, admin)

    def show_review() -> object:
        review = Review(run, study)
        return review.counts(), [(row.flags, row.votes) for row in review.page(Selection("approved"))[0]]

    approve = partial(decide_all, review=Review(run, study), action="approve", selection=Selection(), user=admin)
    found = {"approve_all": _timed(approve), "review_page": _timed(show_review)}
    found["release"] = _timed(partial(publish, catalogue=batch.catalogue, name="All", user=admin))
    release = batch.catalogue.releases.get(live=True, title_count=size)
    for name in FILES:

        def write(name: str = name) -> None:
            download(release=release, name=name).file_to_stream.close()  # type: ignore[union-attr]

        found[name] = _timed(write)
        tracemalloc.start()
        write()
        found[name]["peak_mb"] = round(tracemalloc.get_traced_memory()[1] / 2**20, 1)
        tracemalloc.stop()
    return found | (_measure_experiment(batch.catalogue, admin) if size == PRODUCTS else {})


def _measure_experiment(catalogue: Any, admin: Any) -> dict[str, Any]:
    from django.core.files import File

    from annotations.experiments.lifecycle import create_experiment
    from annotations.experiments.reports import add_report

    found = {"split": _timed(partial(create_experiment, catalogue=catalogue, name="Test", user=admin))}
    experiment = catalogue.experiments.get(stage="ready")
    for month, period in enumerate(("first", "second"), 1):
        with tempfile.TemporaryDirectory() as folder:
            write_report(path := Path(folder, "report.csv"), month)
            with File(path.open("rb")) as file:
                upload = partial(add_report, experiment=experiment, period=period, file=file, mapping={}, user=admin)
                found[f"{period}_report"] = _timed(upload)
    assert catalogue.experiments.get().results
    return found


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process() as environment:
        database = "PostgreSQL" if environment["DATABASE_URL"] else "SQLite"
        return {"database": database} | {f"{size} products": _measure(size) for size in SIZES}
