"""Splits the units of an online test into control and test."""

import numpy as np

from annotations.stats.votes import Floats, Integers, Mask

DRAWS = 100


def split_units(*, category: Integers, traffic: Floats, products: Floats, seed: int) -> Mask:
    """True for the test group. Units pair up with their neighbour in traffic within a category, and a coin parts them.

    Of several such draws, the one whose groups are closest in traffic and in products is kept. A draw and its mirror
    image are equally close, so every unit still has an even chance.
    """
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(category)), -products, -traffic, category))
    counts = np.bincount(category)
    odd = np.zeros(len(order), bool)
    odd[counts.cumsum()[counts % 2 == 1] - 1] = True
    left_over = order[odd]  # the quietest of each odd category, which pair up with each other
    order = np.concatenate([order[~odd], left_over[np.argsort(-traffic[left_over], kind="stable")]])

    shares = np.stack([each / max(each.sum(), 1) for each in (traffic, products)], axis=1)[order]
    shares = np.pad(shares, ((0, len(order) % 2), (0, 0)))
    gaps = shares[0::2] - shares[1::2]
    draws = (random.integers(2, size=len(gaps), dtype=bool) for _ in range(DRAWS))
    coins = min(draws, key=lambda coins: float(np.abs((2.0 * coins - 1) @ gaps).sum()))
    test = np.empty(len(order), bool)
    test[order] = np.stack([coins, ~coins], axis=1).ravel()[: len(order)]
    return test
