import numpy as np

from annotations.stats.split import split_units
from benchmarks.experiment import simulate


def test_the_split_is_seeded_and_balanced():
    random = np.random.default_rng(0)
    category, traffic = random.integers(9, size=1001), random.lognormal(3, 2, 1001)
    one, again, other = (
        split_units(category=category, traffic=traffic, products=np.ones(1001), seed=seed) for seed in (1, 1, 2)
    )
    assert (one == again).all()
    assert 0.4 < (one == other).mean() < 0.6
    assert np.abs(np.bincount(category, 2.0 * one - 1)).max() <= 1
    assert abs(one.sum() - 500.5) == 0.5
    assert abs(traffic[one].sum() / traffic.sum() - 0.5) < 0.01


def test_the_busiest_product_has_an_even_chance():
    given = {"category": np.zeros(7, int), "traffic": np.array([900.0, 9, 8, 7, 3, 2, 1]), "products": np.ones(7)}
    assert 80 < sum(split_units(**given, seed=seed)[0] for seed in range(200)) < 120


def test_no_effect_is_seldom_found_under_heavy_tails():
    found = simulate(trials=500, units=200, tail=1.1, paired=False)
    assert max(found["excludes_zero"].values()) <= 0.05
    assert found["any_verdict"] <= 0.05


def test_a_real_effect_is_found_and_covered():
    found = simulate(trials=100, units=2000, tail=2.0, paired=True, lift=0.2)
    assert found["excludes_zero"]["ctr"] >= 0.9
    assert found["covers_ctr"] >= 0.9
