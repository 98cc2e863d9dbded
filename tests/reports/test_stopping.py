import pytest

from annotations.jobs.registry import CHORES, load_tasks
from annotations.reports import stopping
from tests.reports.conftest import run_gsb


@pytest.fixture
def sweep(script, monkeypatch):
    """A study set to stop itself, with pairs still to vote on. Returns its state after a sweep."""
    monkeypatch.setattr(stopping, "REST_PER_SECOND_OF_WORK", 0)
    monkeypatch.setattr(stopping, "_rest_until", {})
    script.change(stop_on_verdict=True)

    def run():
        stopping.stop_decided_studies()
        script.study.refresh_from_db()
        return script.study.state

    return run


def test_the_sweeper_runs_the_check():
    load_tasks()
    assert stopping.stop_decided_studies in CHORES


def test_a_study_stops_once_every_baseline_has_its_verdict(script, sweep, get):
    script.pairs("g", 12)
    script.pairs("b", 3, baseline="Rules")
    script.pairs("", 3, baseline="A copy", kind="unchanged")
    assert sweep() == "open"
    script.pairs("b", 9, baseline="Rules")
    assert sweep() == "closed"
    report = get(script, "report/").json()
    assert (report["stopped_early"], report["method"]) == (True, "sequence")
    assert [each["verdict"] for each in report["by_baseline"].values()] == ["better", "worse", "unknown"]


def test_a_study_not_set_to_stop_stays_open(script, sweep):
    script.change(stop_on_verdict=False)
    script.pairs("g", 30)
    assert sweep() == "open"


def test_votes_on_their_way_count_but_cannot_undo_the_verdict(script, sweep, get, export, tmp_path):
    voted = script.pairs("g", 12)
    script.hold(script.pair(), "Bo")
    script.pairs("b", 2)
    assert sweep() == "closed"
    for pair in voted[:4]:
        script.vote(pair, "Cy", "b")
    report = get(script, "report/").json()
    assert (report["good"], report["bad"], report["verdict"]) == (12, 6, "better")
    (path := tmp_path / "votes.csv").write_bytes(export(script, path.name))
    assert run_gsb(path, "--json")[0]["interval"] == report["interval"]
    assert b"The study stopped itself when the verdict was in" in export(script, "report.html")

    script.exclude("Ann")
    assert get(script, "report/").json()["verdict"] == "unknown"
