"""A shop whose titles put the brand first, and what its raters make of them."""

from itertools import product

from annotations.generation.runs import start_run
from annotations.learning.retrainings import start_retraining
from annotations.studies.design import create_study
from annotations.studies.lifecycle import open_study
from annotations.studies.seats import seat_rater
from benchmarks.harness import finish_jobs
from benchmarks.tastes import leader
from tests.cast import vote_all

KINDS = ("Water Bottle", "Phone Case", "Lamp", "Shoes")


def products(brands=("Norvik", "Alto", "Kesh")):
    """Sixteen of each brand. The column `new` puts the type first."""
    return [
        {
            "id": f"{brand}-{colour}-{material}-{kind}",
            "title": f"{brand} {colour} {material} {kind}",
            "brand": brand,
            "category": kind,
            "color": colour,
            "material": material,
            "new": f"{kind} {brand} {colour} {material}",
        }
        for brand, colour, material, kind in product(brands, ("Black", "Red"), ("Steel", "Cotton"), KINDS)
    ]


def prefers(taste):
    def choose(pair):
        new, old = (
            leader(title, pair.brand, pair.category) == taste for title in (pair.candidate_title, pair.baseline_title)
        )
        return "same" if new == old else "good" if new else "bad"

    return choose


def voted_study(batch, generator, rater, taste="type", **design):
    run = start_run(batch=batch, generator=generator, user=None)
    finish_jobs()
    run.refresh_from_db()
    design = {"runners_up": True, "practice": False, "check_rate": 0, "seed": 1, **design}
    study = create_study(candidate=run, user=None, **design)
    finish_jobs()
    seat_rater(study=study, rater=rater)
    open_study(study=study)
    vote_all(study, rater, prefers(taste))
    return study


def retrain(study, **options):
    retraining = start_retraining(study=study, user=None, **options)
    finish_jobs()
    retraining.refresh_from_db()
    assert retraining.job.state == "done", retraining.job.error
    return retraining


def compared(retraining):
    """The ids of the products in its study."""
    return set(retraining.comparison.pairs.filter(kind__in=("real", "unchanged")).values_list("sku", flat=True))
