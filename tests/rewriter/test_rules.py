"""The generators that need no model, and the health summary that chooses between them."""

import re

import pytest
from hypothesis import given

from rewriter import Product, Rewrite, load
from rewriter.health import title_health
from rewriter.words import TITLE_LIMIT, same_words
from tests.rewriter.odd import KEPT, titles


@pytest.mark.parametrize(
    ("product", "text", "reason"),
    [
        (Product("2019 New Steel Water Bottle, Blue"), "Steel Water Bottle, Blue 2019 New", "Put filler last"),
        (
            Product("Norvik 750 ml Insulated Stainless Steel Men's Water Bottle with Lid, Blue", "Norvik"),
            "Norvik Men's Water Bottle 750 ml Insulated Stainless Steel with Lid, Blue",
            "Put the product type earlier",
        ),
        (Product("Hot Sale • Steel Water Bottle"), "Steel Water Bottle • Hot Sale", "Put filler last"),
        (Product("Hot Sale ! Steel Water Bottle"), "Hot Sale ! Steel Water Bottle", "Already in a good order"),
        (Product('Mug "Hot Sale Today"! Red'), 'Mug "Hot Sale Today"! Red', "Already in a good order"),
        (Product("Red Desk Lamp Alto Home", "Alto Home"), "Alto Home Red Desk Lamp", "Put the brand first"),
        (Product("Red Case for Apple iPhone 13", "Apple"), "Red Case for Apple iPhone 13", "Already in a good order"),
        (Product("Quiet Harbour Evenings"), "Quiet Harbour Evenings", "No product type found"),
    ],
)
def test_rules_reorder_by_weight(product, text, reason):
    [rewrite] = load("rules").rewrite([product])
    assert (rewrite.text, rewrite.reason) == (text, reason)
    assert (rewrite.confidence is None) == (text == product.title)


def test_rules_say_why_a_title_cannot_be_reordered():
    rewrites = load("rules").rewrite([Product(title) for title in KEPT])
    assert rewrites == [Rewrite(title, reason=reason) for title, reason in KEPT.items()]


@given(titles)
def test_rules_keep_the_words(title):
    [rewrite] = load("rules").rewrite([Product(title, "Norvik", "Bottles")])
    assert same_words(rewrite.text, title)
    assert rewrite.reason


def test_plain_strings_are_cleaned_and_one_string_is_refused():
    assert load("rules").rewrite(["Hot Sale  Salt &amp; Pepper Mill"])[0].text == "Salt & Pepper Mill Hot Sale"
    with pytest.raises(TypeError, match="list of titles"):
        load("rules").rewrite("Hot Sale Mug")


@pytest.mark.parametrize(
    ("title", "brand", "category", "attributes", "text"),
    [
        ("Juno", "Alto", "Beanies", {}, "Alto Juno Beanie"),
        ("Juno", "Alto", "Snow > Ski Goggles", {}, "Alto Juno Ski Goggles"),
        ("Juno - Blue", "Alto", "watches", {"Color": "Blue"}, "Alto Juno Watch - Blue"),
        ("Juno Mitt", "Alto", "Gloves", {"Size": "S, M, L"}, "Alto Juno Mitt"),
        ("Alto Tee", "Alto Clothing Ltd", "", {"colour": "See photo"}, "Alto Tee"),
        (
            "Alto Tee",
            "Alto",
            "",
            {"gender": "female", "size": "M", "fabric": "Linen"},
            "Alto Women's Tee, Linen, Size M",
        ),
        ("Juno Tee", "", "", {"gender": "male", "age_group": "kids"}, "Juno Tee"),
        ("Juno", "Generic", "Mugs & Cups", {}, "Juno"),
        ("Juno", "", "Clothing > Accessories", {}, "Juno"),
        ("Juno Mug", "The Little Harbour Pottery", "", {}, "Juno Mug - The Little Harbour Pottery"),
    ],
)
def test_the_completer_adds_what_the_columns_know_and_the_title_lacks(title, brand, category, attributes, text):
    [rewrite] = load("complete").rewrite([Product(title, brand, category, attributes=attributes)])
    assert rewrite.text == text


@given(titles)
def test_the_completer_invents_nothing_loses_nothing_and_keeps_the_limit(title):
    [rewrite] = load("complete").rewrite([Product(title, "Alto", "Beanies", attributes={"Color": "Teal"})])
    before, after = (set(re.findall(r"\w+", text)) for text in (title, rewrite.text))
    assert before <= after <= before | {"Alto", "Beanie", "Teal"}
    assert len(rewrite.text) <= max(len(title), TITLE_LIMIT)


def test_health_counts_each_problem():
    late = "Portable Folding Lightweight Aluminium Camping Chair"
    health = title_health([Product("Juno", "Alto"), Product(f"Hot Sale {late}"), Product(f"Mug {'very ' * 30}tall")])
    assert health.total == 3
    assert health.counts == {
        "Too short": 1,
        "Product type missing": 1,
        "Product type late": 1,
        "Brand missing": 1,
        "Filler first": 1,
        "Over 150 characters": 1,
    }


@pytest.mark.parametrize(
    ("products", "recommended"),
    [
        ([Product("Juno", "Alto", "Beanies")] * 5, "complete"),
        ([Product("Hot Sale Steel Water Bottle")] * 5, "rules"),
        ([Product("Hot Sale Steel Water Bottle")] * 200, "model"),
        ([], "rules"),
    ],
)
def test_health_recommends_the_generator_that_fits(products, recommended):
    assert title_health(products).recommended == recommended
