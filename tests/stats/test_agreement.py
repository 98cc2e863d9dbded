import evalica
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import cohens_kappa, fleiss_kappa

from annotations.stats.agreement import Agreement, agreement, rater_agreements
from annotations.stats.raters import RaterVotes, favours_a_side, votes_by_rater
from annotations.stats.votes import Votes, label_counts
from benchmarks.coverage import PAPER, simulate


@pytest.fixture
def votes():
    return simulate(np.random.default_rng(0), PAPER, 80, raters=4)


@pytest.mark.parametrize("distance", ["nominal", "ordinal"])
def test_alpha_matches_evalica_with_votes_missing(votes, distance):
    votes = votes.where(np.random.default_rng(1).random(len(votes)) < 0.6)
    table = pd.DataFrame(vars(votes)).pivot(index="rater", columns="pair", values="score")
    assert getattr(agreement(votes), f"alpha_{distance}") == pytest.approx(evalica.alpha(table, distance).alpha)


def test_fleiss_kappa_matches_statsmodels(votes):
    assert agreement(votes).fleiss_kappa == pytest.approx(fleiss_kappa(label_counts(votes.pair, votes.score)))


def test_each_two_raters_get_cohens_kappa(votes):
    found = rater_agreements(votes.where(np.random.default_rng(1).permutation(len(votes))))
    assert [(two.first, two.second) for two in found] == [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    for two in found:
        first, second = votes.score[votes.rater == two.first], votes.score[votes.rater == two.second]
        assert (two.pairs, two.observed) == (80, (first == second).mean())
        assert two.cohen_kappa == pytest.approx(cohens_kappa(pd.crosstab(first, second).to_numpy()).kappa)


def test_agreement_is_undefined_for_one_rater_or_one_label(votes):
    assert agreement(votes.where(votes.rater == 0)) == Agreement(0, None, None, None, None)
    all_same = Votes(votes.pair, votes.cluster, votes.rater, votes.score * 0)
    assert agreement(all_same) == Agreement(80, 1.0, None, None, None)
    assert {two.cohen_kappa for two in rater_agreements(all_same)} == {None}


def test_each_rater_has_the_gsb_of_the_others():
    pair = np.array([0, 1, 0, 1])
    votes = Votes(pair, pair, np.array([0, 0, 2, 2]), np.array([1, 1, 0, -1]))
    assert votes_by_rater(votes) == {0: RaterVotes(2, 2, 0, 0, 1.0, -0.5), 2: RaterVotes(2, 0, 1, 1, -0.5, 1.0)}
    assert votes_by_rater(votes.where(votes.rater == 0))[0].gsb_without is None


@pytest.mark.parametrize(
    ("left", "right", "raters", "flagged"),
    [(0, 0, 1, False), (4, 0, 1, False), (62, 38, 1, True), (62, 38, 20, False), (20, 80, 20, True)],
)
def test_side_bias_is_flagged_only_beyond_chance(left, right, raters, flagged):
    assert favours_a_side(left, right, raters=raters) is flagged
