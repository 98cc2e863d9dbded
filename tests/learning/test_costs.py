import pytest
from django.core.files.base import ContentFile

from annotations import memory
from annotations.experiments.models import Experiment
from annotations.experiments.reports import add_report
from annotations.learning import costs
from annotations.learning.costs import cost_lessons
from annotations.publishing.models import Decision, Release, Ruling
from tests.cast import make_batch, make_study, rows


def taught(catalogue):
    return {each.subject.sku: (each.chosen, each.rejected) for each in cost_lessons(catalogue)}


def test_a_title_teaches_when_both_its_costs_are_low_for_its_category(db, monkeypatch):
    cells = [("1.00", "20")] * 5 + [("0,50", "€10"), ("0.70", "12"), ("0.50", "20"), ("0", "0"), ("", " --")]
    cells += [("9", "200")] * 5 + [("6", "100")]
    products = [
        row | {"category": "Pans" if at < 10 else "Ovens", "Avg. CPC": cpc, "Cost / conv.": cpb}
        for at, (row, (cpc, cpb)) in enumerate(zip(rows(len(cells)), cells, strict=True))
    ]
    catalogue = make_study(products).batch.catalogue
    assert taught(catalogue) == {f"p{at}": (products[at]["title"], products[at]["new"]) for at in (5, 6, 15)}
    monkeypatch.setattr(costs, "MOST", 2)
    memory._kept.clear()
    assert taught(catalogue).keys() == {"p5", "p15"}


def test_one_cost_column_alone_teaches_nothing(db):
    assert not taught(make_study([row | {"CPC": at + 1} for at, row in enumerate(rows(40))]).batch.catalogue)


@pytest.mark.parametrize("buyers_column", ["Conversions", "Buyers"])
def test_of_a_test_products_two_titles_the_cheaper_wins_after_the_controls_drift(run_jobs, buyers_column):
    products = rows(7)
    catalogue = make_batch(products).catalogue
    first, second = (Release.objects.create(catalogue=catalogue, name=name) for name in "12")
    experiment = Experiment.objects.create(catalogue=catalogue, seed=1, first=first, second=second, balance={"test": 6})
    ruling = Ruling.objects.create(catalogue=catalogue, action="approve")
    for row in products:
        experiment.members.create(sku=row["id"], unit=row["id"][1:], test=row["id"] != "p0")
        texts = {"source": row["title"], "original": row["title"], "proposal": row["new"], "text": row["new"]}
        decision = Decision.objects.create(catalogue=catalogue, sku=row["id"], approved=True, ruling=ruling, **texts)
        second.entries.create(sku=row["id"], decision=None if row["id"] in ("p0", "p6") else decision)

    def report(period, traffic):
        lines = [f"{sku},{currency},9999,{cost},{clicks},{buyers}" for sku, currency, cost, clicks, buyers in traffic]
        text = "\n".join([f"Item ID,Currency code,Impr.,Cost,Clicks,{buyers_column}", *lines])
        add_report(
            experiment=experiment, period=period, file=ContentFile(text.encode(), "r.csv"), mapping={}, user=None
        )
        run_jobs()

    report("first", [*((row["id"], "EUR", 100, 100, 10) for row in products), ("p0", "JPY", 10**6, 100, 10)])
    assert not taught(catalogue)
    report(
        "second",
        [
            ("p0", "EUR", 200, 100, 10),  # for the control group, prices doubled
            ("p0", "JPY", 100, 100, 10),
            ("p1", "EUR", 120, 100, 10),  # dearer than before, and yet cheaper than it would have been
            ("p2", "EUR", 300, 100, 10),
            ("p3", "EUR", 120, 100, 5),  # cheaper clicks, dearer buyers
            ("p4", "EUR", 10, 20, 2),  # too little traffic
            ("p5", "EUR", 190, 100, 10),
            ("p6", "EUR", 50, 100, 10),  # it kept its title
        ],
    )
    assert taught(catalogue) == {
        "p1": (products[1]["new"], products[1]["title"]),
        "p2": (products[2]["title"], products[2]["new"]),
    }
