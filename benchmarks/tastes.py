"""Whether 500 votes move a generator to its raters' taste, on products that it has never seen.

Each trial is a new shop, and goes through the product's own steps: upload, generate, a study of the default design
with runners-up, 500 simulated votes, a second upload, and one retraining. Three simulated raters vote for the title
that has their taste, and Same where both or neither do; one vote in five is cast at random. They see only the two
texts and the brand and category columns. A title leads with the type if the last word of its category, in singular or
plural, comes before its brand. Only products whose titles hold both take part.

`before` and `after` are the shares of the comparison's titles that have the taste. The same raters then vote on each
of its pairs. Most sellers put the brand first already, so the third trial starts from the model that the first made.

With data, the votes are on titles/train.csv, and the unseen products are those of recovery.csv and seller.csv, which
share no product family with it. Without, both are the sample's invented products. TITLELAB_BENCH_MODELS may name a
folder that holds a model called `default`; otherwise one is trained briefly.
"""

import csv
import io
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from annotations.welcome.sample_products import KINDS, sample_products
from benchmarks.harness import django_in_process, finish_jobs
from benchmarks.title_data import any_default_model, model_store, read_titles
from rewriter import Product
from rewriter.words import Title, stem

VOTES, RATERS, CARELESS, PRODUCTS = 500, 3, 0.2, 1000


def run(data: Path | None) -> dict[str, Any]:
    studied, unseen = _products(data)
    with model_store() as store, django_in_process(postgres=False):
        from annotations.generation.training import add_model

        start = add_model(folder=any_default_model(store, data), name="Start")
        type_first, learned = trial("type", start, studied, unseen)
        return {
            "type_before_brand": type_first,
            "brand_before_type": trial("brand", start, studied, unseen)[0],
            "brand_before_type_from_the_type_first_model": trial("brand", learned, studied, unseen)[0],
        }


def leader(title: str, brand: str, category: str) -> str | None:
    """Which comes first, "type" or "brand". None unless the title holds both."""
    words, name, leaf = ([*map(stem, Title.split(text).keys)] for text in (title, brand, category.split(">")[-1]))
    if not name or not leaf or leaf[-1] in name or leaf[-1] not in words:
        return None
    brand_at = next((at for at in range(len(words)) if words[at : at + len(name)] == name), None)
    return None if brand_at is None else "type" if words.index(leaf[-1]) < brand_at else "brand"


def invented_products() -> list[Product]:
    return [Product(row["title"], row["brand"], KINDS[row["category"]][0]) for row in sample_products()]


def _products(data: Path | None) -> tuple[list[Product], list[Product]]:
    def judgeable(products: list[Product]) -> list[Product]:
        """One of each family, in a seeded order."""
        found = [each for each in products if each.brand and leader(each.title, each.brand, each.category)]
        Random(0).shuffle(found)
        return list({tuple(each.title.lower().split()[:3]) if data else each.title: each for each in found}.values())

    if data is None:
        products = judgeable(invented_products())
        return products[:-50], products[-50:]
    unseen = judgeable(read_titles(data, "recovery") + read_titles(data, "seller"))
    return judgeable(read_titles(data, "train"))[:PRODUCTS], unseen


def trial(taste: str, start: Any, studied: Sequence[Product], unseen: Sequence[Product]) -> tuple[dict[str, Any], Any]:
    """The figures, and the new generator."""
    from annotations.accounts.people import add_person
    from annotations.catalogue.models import Catalogue
    from annotations.generation.runs import start_run
    from annotations.learning.retrainings import start_retraining
    from annotations.reports.tally import Tally
    from annotations.studies.design import create_study
    from annotations.studies.seats import seat_rater

    shop = Catalogue.objects.create(name=f"Shop {Catalogue.objects.count() + 1}")
    titles = _finished(start_run(batch=_upload(shop, "studied", studied), generator=start, user=None))
    study = _finished(create_study(candidate=titles, runners_up=True, seed=1, user=None))
    for number in range(RATERS):
        seat_rater(study=study, rater=add_person(name=f"simulated {number}"))
    votes = _vote(study, taste, most=VOTES)
    _upload(shop, "unseen", unseen)
    retraining = _finished(start_retraining(study=study, user=None))

    comparison = retraining.comparison
    pairs = list(comparison.pairs.filter(kind__in=("real", "unchanged")))
    figures = {"votes": votes, "lessons": sum(retraining.lessons.values()), "unseen_products": len(pairs)}
    for name, side in (("before", "baseline_title"), ("after", "candidate_title")):
        tasteful = sum(leader(getattr(pair, side), pair.brand, pair.category) == taste for pair in pairs)
        figures[name] = round(tasteful / len(pairs), 3)
    if comparison.pair_count:
        _vote(comparison, taste, most=RATERS * comparison.pair_count)
        (result,) = Tally(comparison).comparisons.values()
        figures |= {
            "pairs_that_differ": comparison.pair_count,
            "gsb": round(result.summary.gsb or 0, 3),
            "verdict": result.verdict,
        }
    return figures, retraining.generator


def _upload(shop: Any, name: str, products: Sequence[Product]) -> Any:
    from django.core.files.base import ContentFile

    from annotations.catalogue.uploads import import_file

    text = io.StringIO()
    rows = [(f"{name}-{number}", each.title, each.brand, each.category) for number, each in enumerate(products)]
    csv.writer(text).writerows([("id", "title", "brand", "category"), *rows])
    return _finished(import_file(user=None, catalogue=shop, file=ContentFile(text.getvalue().encode(), f"{name}.csv")))


def _finished(subject: Any) -> Any:
    finish_jobs()
    subject.refresh_from_db()
    if subject.job.error:
        raise RuntimeError(subject.job.error)
    return subject


def _vote(study: Any, taste: str, *, most: int) -> int:
    """The raters take turns, a hand each, until `most` real votes are in or nobody has a pair left."""
    from annotations.studies.dealing import deal
    from annotations.studies.lifecycle import open_study
    from annotations.studies.voting import Ballot, record_vote

    open_study(study=study)
    random, votes, idle = Random(1), 0, 0
    raters = cycle(seat.rater for seat in study.seats.order_by("pk"))
    while votes < most and idle < RATERS:
        cards = deal(study_id=study.pk, rater=(rater := next(raters))).cards
        idle = 0 if cards else idle + 1
        for card in cards:
            pair = card.pair
            shown = (pair.candidate_title, pair.baseline_title)[:: 1 if card.candidate_left else -1]
            left, right = (leader(title, pair.brand, pair.category) == taste for title in shown)
            choice = "same" if left == right else "left" if left else "right"
            if random.random() < CARELESS:
                choice = random.choice(["left", "same", "right"])
            record_vote(study_id=study.pk, rater=rater, ballot=Ballot(card.token, choice))
            if (votes := votes + (card.purpose == "real")) == most:
                break
    return votes
