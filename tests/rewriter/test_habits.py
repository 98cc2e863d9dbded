from itertools import permutations

import numpy as np
import pytest

from rewriter.pointer.habits import Habits
from rewriter.pointer.trigrams import Trigrams

A, B, C, D = SYMBOLS = np.random.default_rng(0).integers(2**62, size=4)


def score(habits, tokens, order):
    path = [0, 0, *(at + 1 for at in order), 0]
    return habits.scores(tokens)[path[:-2], path[1:-1], path[2:]].sum()


def best(habits, text):
    tokens = text.split()
    order = max(permutations(range(len(tokens))), key=lambda order: score(habits, tokens, order))
    return " ".join(tokens[at] for at in order)


def test_trigrams_follow_kneser_ney_and_count_a_group_once():
    runs = np.array([[A, B, C], [A, B, C], [A, B, C], [A, B, D], [D, B, C]])
    chances = Trigrams.of(runs, np.array([1, 1, 2, 3, 4])).chances(SYMBOLS)
    unigram = 0.2 / 2
    bigram = 1.2 / 3 + 0.8 * 2 / 3 * unigram
    assert chances[0, 1, 2] == pytest.approx(1.2 / 3 + 0.8 * 2 / 3 * bigram, abs=1e-4)
    assert chances[2, 1, 2] == pytest.approx(bigram, abs=1e-4)
    assert chances[2, 2, 2] == pytest.approx(unigram, abs=1e-4)
    assert 0 < chances[0, 1, 0] < 1e-5


def test_habits_know_a_shops_order_in_any_case(shop):
    habits = Habits.count(enumerate(product.title for product in shop))
    assert best(habits, "bottle steel kesh water red") == "kesh red steel water bottle"


def test_a_new_word_goes_where_rare_words_of_its_shape_went():
    habits = Habits.count(
        (number, f"Q{letter}x lamp {letter.upper()}-{number}") for number, letter in enumerate("abcdef")
    )
    assert best(habits, "ZW-770 lamp Norvik") == "Norvik lamp ZW-770"


def test_variants_of_one_product_count_as_one():
    habits = Habits.count([*[(0, "red steel lamp")] * 50, *((family, "steel red lamp") for family in (1, 2, 3))])
    assert best(habits, "lamp red steel") == "steel red lamp"


def test_saved_habits_score_the_same(shop, tmp_path):
    habits = Habits.count(enumerate(product.title for product in shop))
    habits.save(tmp_path)
    tokens = ["Lamp", "Red", "\ud83d", "9x"]
    assert np.array_equal(Habits.load(tmp_path).scores(tokens), habits.scores(tokens))
