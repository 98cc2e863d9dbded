from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewriter import Product
from rewriter.language.keywords import keywords
from rewriter.pointer.example import recovery_example
from rewriter.settings import SHUFFLES
from rewriter.shuffles import pick_level, shuffle, shuffled_title
from tests.rewriter.odd import titles

BOTTLE = Product("Norvik Trail Water Bottle 750 ml Stainless Steel with Lid, Blue", "Norvik", "Kitchen > Bottles")


@given(titles, st.sampled_from(SHUFFLES), st.integers())
def test_every_shuffle_keeps_the_tokens_and_knows_the_way_back(title, kind, seed):
    example = recovery_example(Product(title), kind, Random(seed))
    assert [example.tokens[index] for index in example.order] == title.split()
    assert len(example.labels) == len(example.tokens)


def test_the_mix_is_the_papers():
    random = Random(0)
    levels = Counter(pick_level(random) for _ in range(20_000))
    shares = {level: round(count / 200) for level, count in levels.items()}
    assert shares == pytest.approx({"unchanged": 15, "chunk": 55, "span": 25, "token": 5}, abs=1)


@pytest.mark.parametrize("kind", ["chunk", "span", "token"])
def test_a_shuffle_always_changes_the_order(kind):
    assert all(shuffle(BOTTLE, kind, Random(seed)) != list(range(11)) for seed in range(100))


def test_spans_break_the_fewest_neighbours_and_random_order_the_most():
    def breaks(kind):
        orders = [shuffle(BOTTLE, kind, Random(seed)) for seed in range(200)]
        return sum(order[at] != order[at - 1] + 1 for order in orders for at in range(1, 11))

    assert 0 == breaks("unchanged") < breaks("span") < breaks("chunk") < breaks("token") < breaks("random")


def test_the_attribute_shuffle_moves_whole_attributes():
    texts = {shuffled_title(BOTTLE, "attribute", Random(seed)) for seed in range(50)}
    assert len(texts) > 10
    assert all("750 ml" in text and "Stainless Steel" in text and "Water Bottle" in text for text in texts)


def test_keywords_come_from_the_columns_or_else_from_the_titles_phrases():
    described = Product(BOTTLE.title, "Norvik", "Bottles", attributes={"color": "blue", "price": "9.99"})
    assert keywords(described, Random(0)) == ["Norvik", "Bottles", "blue"]
    assert {"Norvik", "Bottles", "Water Bottle", "750 ml"} < set(keywords(BOTTLE, Random(0)))
