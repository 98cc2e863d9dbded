"""Builds batches, runs and studies the way users do, and votes in them."""

import csv
import io

from django.core.files.base import ContentFile

from annotations.accounts.people import add_person
from annotations.catalogue.uploads import import_file
from annotations.generation.runs import start_run, untrained_generator
from annotations.studies.dealing import deal
from annotations.studies.design import create_study
from annotations.studies.lifecycle import open_study
from annotations.studies.seats import seat_rater
from annotations.studies.voting import Ballot, record_vote
from benchmarks.harness import finish_jobs


def rows(count):
    """Products whose column `new` holds a reordered title, and whose column `other` holds another."""
    return [
        {
            "id": f"p{number}",
            "title": f"Hot Sale Steel Blue Large Kettle K{number}",
            "brand": "Norvella",
            "category": f"Kitchen > Shelf {number % 4}",
            "new": f"Kettle K{number} Steel Blue Large Hot Sale",
            "other": f"Steel Kettle K{number} Blue Large Hot Sale",
        }
        for number in range(count)
    ]


def csv_of(products):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for product in products for name in product)))
    writer.writeheader()
    writer.writerows(products)
    return text.getvalue().encode()


def make_batch(products, **options):
    batch = import_file(user=None, file=ContentFile(csv_of(products), name="products.csv"), **options)
    finish_jobs()
    batch.refresh_from_db()
    assert batch.ready, batch.job.error
    return batch


def make_run(batch, column="new"):
    run = start_run(batch=batch, generator=untrained_generator(batch=batch, method="column", column=column), user=None)
    finish_jobs()
    run.refresh_from_db()
    assert run.ready, run.job.error
    return run


def make_study(products=10, *, raters=(), against=(None,), opened=True, images=None, **design):
    """A study of the column `new` against the original (None) or other columns, with no practice or checks."""
    batch = make_batch(rows(products) if isinstance(products, int) else products, images=images)
    baselines = [column and make_run(batch, column) for column in against]
    design = {"practice": False, "check_rate": 0, "seed": 1, **design}
    study = create_study(candidate=make_run(batch), baselines=baselines, user=None, **design)
    finish_jobs()
    study.refresh_from_db()
    for rater in raters:
        seat_rater(study=study, rater=rater)
    if opened:
        open_study(study=study)
    return study


def make_raters(count):
    return [add_person(name=f"rater {number}") for number in range(count)]


def hand_of(study, rater):
    return deal(study_id=study.pk, rater=rater).cards


def cast(study, rater, card, choice, **fields):
    """Vote on a card. The choice is a side, or "good" or "bad" for whichever side that is."""
    if choice in ("good", "bad"):
        choice = "left" if (choice == "good") == card.candidate_left else "right"
    return record_vote(study_id=study.pk, rater=rater, ballot=Ballot(card.token, choice, **fields)).status


def vote_all(study, rater, choose=lambda pair: "good"):
    """Vote until nothing is left for this rater, and return the cards."""
    voted = []
    while cards := hand_of(study, rater):
        for card in cards:
            cast(study, rater, card, choose(card.pair))
        voted += cards
    return voted
