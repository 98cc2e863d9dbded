import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.catalogue.models import Product
from annotations.errors import Refusal
from annotations.learning import holdout
from annotations.learning.evidence import lessons_to_learn
from annotations.learning.holdout import hold_out
from annotations.learning.marks import marks_of, product_marks, title_mark
from annotations.learning.models import Retraining
from tests.cast import cast, hand_of, make_batch, make_study, rows, vote_all


def held(study, batch=None, *, seed=1, trains_anew=False):
    batch, old = batch or study.batch, study.candidate.generator
    chosen = hold_out(
        batch=batch, old=old, lessons=lessons_to_learn(batch.catalogue), trains_anew=trains_anew, seed=seed
    )
    return set(Product.objects.filter(pk__in=chosen.products).values_list("sku", flat=True))


def test_products_that_raters_have_not_reached_cost_no_lesson(rater, monkeypatch):
    study = make_study(40, raters=[rater])
    cards = sorted(hand_of(study, rater), key=lambda card: card.pair.rank)[:10]
    for card in cards:
        cast(study, rater, card, "good")
    unreached = {f"p{number}" for number in range(40)} - {card.pair.sku for card in cards}
    assert held(study) == unreached
    assert len(held(study, trains_anew=True) & unreached) == 10
    monkeypatch.setattr(holdout, "MOST", 20)
    assert len(held(study)) == 20


def test_when_raters_saw_all_a_quarter_is_drawn_whatever_they_said(rater):
    study = make_study(40, raters=[rater])
    vote_all(study, rater, lambda pair: "good" if int(pair.sku[1:]) < 20 else "same")
    draws = [held(study, seed=seed) for seed in range(20)]
    assert {len(draw) for draw in draws} == {10}
    assert 80 <= sum(int(sku[1:]) < 20 for draw in draws for sku in draw) <= 120
    assert held(study, seed=0) == draws[0]


def test_variants_stay_together(rater):
    study = make_study([row | {"item_group_id": f"g{at // 3}"} for at, row in enumerate(rows(36))], raters=[rater])
    vote_all(study, rater)
    numbers = [int(sku[1:]) for sku in held(study)]
    assert (len(numbers), len({number // 3 for number in numbers})) == (9, 3)


def test_a_voted_product_is_known_again_by_its_id_its_group_or_its_words(rater):
    voted = [row | {"item_group_id": f"g{at}"} for at, row in enumerate(rows(3))]
    study = make_study(voted, raters=[rater])
    vote_all(study, rater)
    newer = [
        {"id": "p0", "title": "A new name"},
        {"id": "variant", "title": "The same in green", "item_group_id": "g1"},
        {"id": "renumbered", "title": voted[2]["new"].lower(), "item_group_id": "other"},
        {"id": "its variant", "title": "The same in red", "item_group_id": "other"},
        {"id": "new", "title": "Garden Chair"},
    ]
    assert held(study, make_batch(newer, catalogue=study.batch.catalogue)) == {"new"}


def test_a_model_that_learned_from_every_product_needs_new_ones(rater):
    study = make_study(4, raters=[rater])
    taught = marks_of(study.batch.products.all()).ravel().tolist()
    Retraining.objects.create(generator=study.candidate.generator, taught=taught)
    with pytest.raises(Refusal, match="Upload new products"):
        held(study)


@given(st.lists(st.text(st.characters(codec="utf-8", categories=["L", "N"]), min_size=1), min_size=1), st.randoms())
def test_a_title_keeps_its_mark_in_any_order_and_with_any_separators(words, random):
    assert title_mark(" ".join(words)) == title_mark(" | ".join(random.sample(words, len(words))))


def test_stored_marks_stay_the_same():
    assert product_marks(1, "p0", "g0", "Red Mug") == (3491009267, 2233011836, 2732780759)
