"""The review's counts and votes, against the plainest way to work them out."""

from collections import Counter, defaultdict
from random import Random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.generation.models import Run
from annotations.generation.runs import delete_run
from annotations.leftovers import sweep_leftovers
from annotations.publishing import counts, evidence, proposals
from annotations.publishing.approving import decide, decide_all
from annotations.publishing.evidence import family_of
from annotations.publishing.proposals import ONLY, STATES, Review, Selection
from annotations.studies.exclusion import set_excluded
from annotations.studies.models import Assignment
from tests.cast import finish_jobs, make_batch, make_raters, make_run, make_study, rows, vote_all


def everything(review, selection):
    return [each for found, _ in review.chunks(selection, after=0, size=5) for each in found]


@pytest.mark.parametrize("seed", range(3))
def test_the_counts_follow_any_mix_of_bulk_and_single_rulings(admin, rater, seed, monkeypatch):
    monkeypatch.setattr(counts, "MOST_LOOKED_UP", 3)
    random, study = Random(seed), make_study(30, raters=[rater])
    vote_all(study, rater)
    runs = [study.candidate, make_run(study.batch, "other")]
    for _ in range(15):
        action, run = random.choice(["approve", "reject", "clear"]), random.choice(runs)
        if random.random() < 0.6:
            decide(review=Review(run), sku=f"p{random.randrange(12)}", action=action, user=admin)
        else:
            selection = Selection(search=random.choice(["k1", "k2", "kettle"]))
            decide_all(review=Review(runs[0], study), action=action, selection=selection, user=admin)
            Review(run).counts()
            finish_jobs()
        for each in runs:
            assert Counter(Review(each).counts()) == Counter(row.state for row in everything(Review(each), Selection()))


def expected_marks(run, study):
    margins = defaultdict(int)
    for card in Assignment.objects.counted():
        margins[card.pair] += card.score
    good, down = set(), set()
    for pair, margin in margins.items():
        won, lost = (
            family_of(pair.product.group, pair.sku, title) for title in (pair.candidate_title, pair.baseline_title)
        )
        if margin > 0 and pair.study == study and not pair.baseline.run:
            good.add(won)
        if margin < 0 or (margin > 0 and pair.baseline.run):
            down.add(won if margin < 0 else lost)
    marks = {}
    for voted, mark in ((good, "good"), (down, "down")):
        for rewrite in run.rewrites.filter(changed=True):
            if family_of((product := rewrite.product).group, product.sku, rewrite.text) in voted:
                marks[family_of(product.group, product.sku, product.title)] = mark
    return marks


@pytest.mark.parametrize("seed", range(3))
def test_votes_reach_the_same_families_by_page_and_by_filter(admin, seed, monkeypatch):
    monkeypatch.setattr(proposals, "STRETCH", 4)
    monkeypatch.setattr(evidence, "MOST_LISTED", 5000 * (seed % 2))
    random, raters, kinds = Random(seed), make_raters(2), rows(4)
    products = [random.choice(kinds) | {"id": f"p{at}", "group": random.choice(["", "", "a", "b"])} for at in range(30)]
    for product in random.sample(products, 10):
        product["new"] = random.choice([product["title"], product["other"], kinds[0]["new"]])
    study = make_study(products, raters=raters, against=(None, "other"), votes_per_pair=2)
    later = make_batch([*products[5:], *rows(33)[30:]], catalogue=study.batch.catalogue)
    runs = [study.candidate, make_run(later), make_run(later, "other")]
    for rater in raters:
        vote_all(study, rater, lambda pair: random.choice(["good", "good", "same", "bad"]))
    for sku in random.sample(list(study.pairs.filter(kind="real", baseline__run=None).values_list("sku")), 4):
        decide(review=Review(runs[0]), sku=sku[0], action=random.choice(["approve", "reject"]), user=admin)

    for excluded in (False, True):
        set_excluded(seat=study.seats.first(), excluded=excluded)
        for run in runs:
            review, marks = Review(run, study), expected_marks(run, study)
            review.mark_votes(found := everything(review, Selection()))
            assert len(found) == run.changed
            assert [each.votes for each in found] == [marks.get(each.family, "") for each in found]
            assert review.evidence.voted.good_families == Counter(marks.values())["good"]
            for state in STATES:
                for only in ONLY.keys() - {"flagged"}:
                    fitting = [each.id for each in found if state in ("", each.state) and only in ("", each.votes)]
                    assert [each.id for each in everything(review, Selection(state, only))] == fitting


def test_a_run_that_takes_an_earlier_runs_id_after_a_restore_gets_none_of_its_votes(rater):
    study = make_study(3, raters=[rater])
    vote_all(study, rater)
    earlier, later = make_run(study.batch), make_run(study.batch, "other")
    pk = earlier.pk
    assert Review(earlier, study).evidence.voted.good_families == 3
    delete_run(run=earlier)
    sweep_leftovers()
    later.rewrites.update(run=pk)
    Run.objects.filter(pk=later.pk).update(id=pk)
    assert Review(Run.objects.get(pk=pk), study).evidence.voted.good_families == 0


def test_a_ruling_reads_no_study_under_its_lock_and_its_row_still_shows_the_votes(admin, rater, client_of):
    study = make_study(3, raters=[rater])
    vote_all(study, rater)
    with CaptureQueriesContext(connection) as queries:
        decide(review=Review(study.candidate, study), sku="p0", action="approve", user=admin)
    assert not [query for query in queries if "annotations_pair" in query["sql"]]
    row = client_of(admin).post(f"/runs/{study.candidate_id}/review/one/", {"id": "p1", "action": "approve"})
    assert "Voted Good" in row.text


def test_the_page_speaks_of_headlines_where_it_shows_them(admin, client_of):
    ads = [{"Ad group": "Kettles", "Headline 1": "Kettles", "Description 1": "Steel kettles", "new": "Steel Kettles"}]
    page = client_of(admin).get(f"/runs/{make_run(make_batch(ads)).pk}/review/").text
    assert "Review headlines by" in page
    assert "so headlines are approved one by one" in page
