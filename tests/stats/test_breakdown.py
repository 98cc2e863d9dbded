import numpy as np

from annotations.stats.breakdown import Grouping, breakdown, group_values
from annotations.stats.votes import Votes
from benchmarks.coverage import NO_EFFECT, simulate


def test_groups_are_judged_only_when_large_enough():
    values = ["Shoes"] * 40 + [" Hats ", "Hats"] * 15 + [None, ""] * 2
    pair = np.arange(74)
    votes = Votes(pair, pair, pair * 0, np.repeat([1, -1, 1], [40, 30, 4]))
    found = [(group.name, group.votes, group.gsb, group.verdict) for group in breakdown(votes, group_values(values))]
    assert found == [("Shoes", 40, 1, "better"), ("Hats", 30, -1, "worse"), ("(none)", 4, 1, "too few")]


def test_many_variants_of_one_product_are_still_too_few():
    pair = np.arange(50)
    (group,) = breakdown(Votes(pair, pair // 25, pair * 0, pair * 0 - 1), group_values(["Hats"] * 50))
    assert (group.pairs, group.interval, group.verdict) == (50, None, "too few")


def test_twenty_groups_with_no_effect_rarely_show_one():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(150):
        votes = simulate(rng, NO_EFFECT, 600)
        groups = breakdown(votes, Grouping(votes.pair % 20, list("abcdefghijklmnopqrst")))
        alarms += any(group.verdict != "unknown" for group in groups)
    assert alarms / 150 <= 0.06  # 64% if each group were judged on its own


def test_many_numbers_are_cut_into_quartiles():
    grouping = group_values([*map(str, range(1, 21)), ""])
    assert grouping.names == ["1 to 5", "6 to 10", "11 to 15", "16 to 20", "(none)"]
    assert np.bincount(grouping.group).tolist() == [5, 5, 5, 5, 1]


def test_a_few_numbers_or_mixed_text_stay_as_they_are():
    assert group_values(["38", "007", "38"]).names == ["38", "007"]
    assert len(group_values([*map(str, range(20)), "XL"]).names) == 21


def test_no_votes_give_no_groups():
    nothing = np.array([], dtype=np.int64)
    assert breakdown(Votes(nothing, nothing, nothing, nothing), group_values([])) == []
