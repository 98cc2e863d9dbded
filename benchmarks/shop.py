"""A shop that has been through every step, with simulated votes and traffic. Needs Django, on PostgreSQL."""

import tempfile
from pathlib import Path
from typing import Any

from django.core.files import File
from django.db import connection

from annotations.accounts.people import first_admin
from annotations.catalogue.models import Catalogue
from annotations.experiments.lifecycle import create_experiment
from annotations.experiments.reports import add_report
from annotations.learning.retrainings import start_retraining
from annotations.publishing.approving import decide_all
from annotations.publishing.feed_urls import create_feed_url
from annotations.publishing.proposals import Review, Selection
from annotations.publishing.releases import publish
from annotations.studies.models import Assignment, Study
from annotations.studies.seats import seat_rater
from benchmarks.experiment import write_report
from benchmarks.harness import finish_jobs
from benchmarks.raters import advance, make_study

RATERS = 8


def make_shop(size: int) -> Study:
    """Every pair has three votes. The titles voted Good are released, and have been through an experiment."""
    admin, (study, _) = first_admin(), make_study(size, RATERS)
    catalogue = study.batch.catalogue
    advance(study, rounds=2, ranks=size, seats=RATERS)
    seat_rater(study=study, rater=admin)
    decide_all(review=Review(study.candidate, study), action="approve", selection=Selection(only="good"), user=admin)
    finish_jobs()
    publish(catalogue=catalogue, name="Voted Good", user=admin)
    finish_jobs()
    create_feed_url(catalogue=catalogue, file="supplemental.tsv", user=admin)
    _run_experiment(catalogue, size)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")  # as autovacuum soon would
    start_retraining(study=study, user=admin).job.delete()  # type: ignore[union-attr] # its page is wanted, not its model
    return study


def things_of(study: Study) -> dict[str, Any]:
    """What the shop holds besides the study, by the first segment of its paths."""
    catalogue = study.batch.catalogue
    return {
        "decisions": catalogue.decisions.last(),
        "experiments": catalogue.experiments.first(),
        "feed-urls": catalogue.feed_urls.last(),
        "publish": catalogue,
        "releases": catalogue.releases.first(),
        "retrainings": study.retrainings.last(),
        "rulings": catalogue.rulings.last(),
    }


def first_card(study: Study) -> Assignment:
    return Assignment.objects.filter(seat__study=study)[0]


def _run_experiment(catalogue: Catalogue, size: int) -> None:
    experiment = create_experiment(catalogue=catalogue, name="Test", seed=1, user=first_admin())
    finish_jobs()
    experiment.refresh_from_db()
    for month, period in enumerate(("first", "second"), 1):
        with tempfile.TemporaryDirectory() as folder:
            write_report(path := Path(folder, "report.csv"), month, products=size)
            with File(path.open("rb")) as file:
                add_report(experiment=experiment, period=period, file=file, mapping={}, user=first_admin())
        finish_jobs()
