"""Quick, seeded versions of benchmarks/coverage.py."""

import numpy as np
import pytest

from annotations.stats.gsb import decide
from annotations.stats.planner import Plan, detectable, plan
from benchmarks import coverage


@pytest.mark.parametrize("design", coverage.DESIGNS.values(), ids=coverage.DESIGNS)
def test_thirty_pairs_are_covered_at_the_papers_split_without_waste(design):
    assert 0.94 <= coverage.coverage(coverage.PAPER, 30, 2500, **design) <= 0.97


@pytest.mark.parametrize("split", [(0.08, 0.9, 0.02), (0.9, 0.08, 0.02)])
@pytest.mark.parametrize("pairs", [30, 100])
def test_lopsided_splits_are_covered(split, pairs):
    assert coverage.coverage(split, pairs, 1500) >= 0.94


@pytest.mark.parametrize("pair_by_pair", [False, True])
def test_reading_the_report_after_every_vote_is_harmless(pair_by_pair):
    assert coverage.false_verdicts(800, 200, pair_by_pair=pair_by_pair) <= 0.05


def test_the_simulation_skips_no_reading_that_would_show_a_verdict():
    votes = coverage.simulate(np.random.default_rng(0), coverage.PAPER, 60)
    verdicts = [decide(votes.where(np.arange(cast)), sequential=True)[0].verdict for cast in range(len(votes) + 1)]
    assert coverage.first_verdict(votes) == verdicts.index("better")


def test_the_papers_result_takes_under_a_hundred_votes():
    assert coverage.votes_to_verdict(200)["median"] < 100


@pytest.mark.parametrize("sequential", [False, True])
def test_a_planned_study_finds_its_difference(sequential):
    assert 0.75 <= coverage.planner_power(0.15, 300, sequential=sequential) <= 0.92


def test_plans_count_pairs_votes_and_minutes():
    assert plan(0.1) == Plan(pairs=330, pairs_per_category=330, votes=990, minutes=99)
    assert plan(0.1, categories=5) == Plan(pairs=2455, pairs_per_category=491, votes=7365, minutes=737)
    assert detectable(330) == pytest.approx(0.1, abs=0.001)
    assert detectable(0) == 1


@pytest.mark.parametrize("difference", [0, -0.1, 1.5, float("nan")])
def test_a_plan_needs_a_real_difference(difference):
    with pytest.raises(ValueError, match="above 0"):
        plan(difference)
