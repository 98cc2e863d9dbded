"""The report on votes that went through the real queue."""

from collections import Counter

from annotations.reports.stopping import stop_if_decided
from annotations.studies.lifecycle import close_study
from tests.cast import cast, hand_of, make_raters, make_study, rows, vote_all
from tests.reports.conftest import csv_rows, run_gsb


def test_report_export_and_gsb_give_the_counts_that_were_cast(researcher, api_of, tmp_path):
    products = rows(40)
    products[0]["new"] = products[0]["title"]
    raters, known = make_raters(3), Counter()
    study = make_study(products, raters=raters, against=(None, "other"), practice=True, check_rate=0.2)
    for number, rater in enumerate(raters):
        labels = ["good", "good", "same", "bad"][number:] + ["bad"] * number
        cards = vote_all(study, rater, lambda pair, labels=labels: labels[pair.rank % 4])
        known.update((card.pair.baseline.name, labels[card.pair.rank % 4]) for card in cards if card.purpose == "real")
    close_study(study=study)

    api = api_of(researcher)
    report = api.get(f"/api/studies/{study.pk}/report/").json()
    (path := tmp_path / "votes.csv").write_bytes(api.get(f"/api/studies/{study.pk}/exports/votes.csv").getvalue())
    exported, (read, _) = csv_rows(path.read_bytes()), run_gsb(path, "--json")
    assert known.total() == report["votes"] == 3 * (39 + 40)
    assert {row["purpose"] for row in exported} == {"real", "practice", "check", "repeat"}
    assert Counter((row["baseline"], row["label"]) for row in exported if row["counted"] == "true") == known
    for (baseline, label), count in known.items():
        assert report["by_baseline"][baseline][label] == read["by_baseline"][baseline][label] == count
    assert report["method"] == read["method"] == "fixed"


def test_a_clear_winner_stops_the_study_after_a_few_votes(db):
    first, second = make_raters(2)
    study = make_study(100, raters=[first, second], stop_on_verdict=True)
    early, later = hand_of(study, first), hand_of(study, second)
    for card in later:
        cast(study, second, card, "good")
    stop_if_decided(study=study)
    assert study.state == "open"
    for card in early[:12]:
        cast(study, first, card, "good")
    stop_if_decided(study=study)
    assert (study.state, study.stopped_early) == ("closed", True)
