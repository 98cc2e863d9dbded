import json

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from annotations.stats import intervals
from annotations.stats.gsb import decide, summarise
from annotations.stats.votes import Sample, Votes
from benchmarks.coverage import PAPER, simulate


def single_votes(good, same, bad):
    score = np.repeat([1, 0, -1], [good, same, bad])
    pair = np.arange(len(score))
    return Votes(pair, pair, np.zeros_like(pair), score)


@pytest.mark.parametrize(("counts", "gsb"), [((475, 300, 225), 0.25), ((375, 469, 156), 0.219)])
def test_table_4_of_the_paper(counts, gsb):
    summary = summarise(single_votes(*counts))
    assert summary.gsb == pytest.approx(gsb)
    assert (summary.good_rate, summary.same_rate, summary.bad_rate) == pytest.approx([n / 1000 for n in counts])
    assert (summary.verdict, summary.to_settle) == ("better", None)


@pytest.mark.parametrize("grouped", [False, True])
def test_standard_errors_match_statsmodels(grouped):
    rng = np.random.default_rng(0)
    votes = simulate(rng, PAPER, 120, raters=12, rater_effect=0.1, grouped=grouped)
    votes = votes.where(rng.random(len(votes)) < 0.3)
    model = sm.OLS(votes.score.astype(float), np.ones(len(votes)))
    both = np.column_stack([votes.cluster, votes.rater])
    summary = summarise(votes)
    assert summary.se_votes_independent == pytest.approx(model.fit().bse[0])
    assert summary.se_clustered_by_item == pytest.approx(model.fit("pinv", "cluster", {"groups": votes.cluster}).bse[0])
    assert summary.se_clustered_by_item_and_rater == pytest.approx(
        model.fit("pinv", "cluster", {"groups": both}).bse[0]
    )
    assert not summary.too_few_raters


@pytest.mark.parametrize(("hits", "total"), [(0, 12), (3, 10), (30, 30), (40, 200)])
def test_independent_yes_or_no_votes_get_wilsons_interval(hits, total, monkeypatch):
    monkeypatch.setattr(intervals, "CONTINUITY", 0)
    found = intervals.share_interval(np.arange(total), np.arange(total) < hits)
    assert found == pytest.approx(proportion_confint(hits, total, method="wilson"), abs=1e-6)


def test_students_quantile_matches_scipy():
    for freedom in [*range(1, 40), 1000]:
        assert intervals.student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.001)


def test_a_large_sample_gets_the_usual_clustered_interval():
    summary = summarise(simulate(np.random.default_rng(0), PAPER, 2000))
    margin = 1.96 * summary.se_clustered_by_item
    assert summary.interval == pytest.approx((summary.gsb - margin, summary.gsb + margin), abs=0.001)


def test_repeating_every_vote_within_its_cluster_adds_no_certainty():
    votes = single_votes(30, 20, 10)
    assert summarise(votes.where(np.tile(np.arange(60), 5))).interval == pytest.approx(
        summarise(votes).interval, abs=0.005
    )


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("counts", [(1, 0, 0), (3, 0, 0), (0, 5, 0), (0, 0, 2), (0, 400, 0)])
def test_tiny_or_unanimous_samples_keep_a_wide_interval_and_no_verdict(counts, sequential):
    summary = summarise(single_votes(*counts), sequential=sequential)
    assert summary.interval.high - summary.interval.low > 0.015
    assert summary.verdict == "unknown"
    assert summary.to_settle.votes >= 10


def test_the_whole_sample_scales_by_the_share_changed_and_carries_its_uncertainty():
    summary = summarise(single_votes(60, 30, 10), Sample(np.arange(400), np.arange(400) < 100))
    whole = summary.whole_sample
    assert (whole.pairs, whole.changed, whole.gsb) == (400, 100, 0.125)
    assert 0 < whole.interval.low < summary.interval.low / 4
    assert whole.interval.high > summary.interval.high / 4


def test_a_generator_that_changed_nothing_scores_zero_on_the_whole_sample():
    summary = summarise(single_votes(0, 0, 0), Sample(np.arange(50), np.zeros(50, dtype=bool)))
    assert (summary.gsb, summary.whole_sample.gsb) == (None, 0)


def test_the_sequence_follows_rank_and_not_arrival():
    rng = np.random.default_rng(0)
    votes = simulate(rng, PAPER, 200)
    in_order = decide(votes, sequential=True)[1]
    bad_first = decide(votes.where(np.argsort(votes.score)), sequential=True)[1]
    assert in_order.low.tolist() == bad_first.low.tolist()
    assert in_order.clusters[-1] == 200


def test_late_votes_count_but_leave_the_sequence_as_it_stopped():
    votes = single_votes(12, 0, 4)
    assert summarise(votes, sequential=True).verdict == "unknown"
    stopped = summarise(votes, sequential=True, held_back=np.arange(16) >= 12)
    assert (stopped.verdict, stopped.gsb) == ("better", 0.5)


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("counts", [(18, 12, 10), (10, 12, 18), (40, 30, 30), (114, 90, 96)])
def test_the_votes_said_to_settle_it_do_so_if_the_rates_hold(counts, sequential):
    def after(more):
        return summarise(single_votes(*(round(n + n * more / sum(counts)) for n in counts)), sequential=sequential)

    said = after(0).to_settle.votes
    assert after(said).verdict != "unknown"
    assert after(said / 4).verdict == "unknown"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.dictionaries(st.tuples(st.integers(0, 25), st.integers(0, 4)), st.integers(-1, 1)),
    st.integers(1, 6),
    st.booleans(),
)
def test_any_votes_give_finite_figures_and_mirror_when_the_titles_swap(cast, variants, sequential):
    pair, rater = np.array(list(cast), dtype=np.int64).reshape(-1, 2).T
    score = np.array(list(cast.values()), dtype=np.int64)
    sample = Sample(np.arange(40) // variants, np.arange(40) <= 25)
    summary = summarise(Votes(pair, pair // variants, rater, score), sample, sequential=sequential)
    mirror = summarise(Votes(pair, pair // variants, rater, -score), sample, sequential=sequential)
    json.dumps(summary.as_dict(), allow_nan=False)
    low, high = summary.interval
    assert -1 <= low <= (summary.gsb or 0) <= high <= 1
    assert low < high
    assert mirror.interval == pytest.approx((-high, -low))
    if cast:
        whole = summary.whole_sample
        assert whole.interval.low <= whole.gsb <= whole.interval.high
        assert whole.interval.verdict == summary.verdict
