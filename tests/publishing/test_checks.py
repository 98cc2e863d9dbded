import pytest

from annotations.publishing.checks import Checks
from rewriter import Product

KETTLE = Product(
    "Norvella Steel Kettle 1.7 L",
    brand="Norvella",
    category="Kitchen > Kettles",
    description="Holds 1,700 ml.",
    attributes={"Colour": "Blue", "price": "25", "new": "Norvella Cordless Kettle"},
)


@pytest.mark.parametrize(
    ("title", "found"),
    [
        ("Norvella Kettle Steel 1.7 L", {}),
        ("Norvella Kettles, Blue Colour, for the Kitchen, 1700ml", {}),
        ("Norvella Kettle" + " Steel" * 23, {"length": "153 characters, and the limit is 150"}),
        ("NORVELLA STEEL KETTLE 1.7 L", {"capitals": "All capitals"}),
        ("Steel Kettle 1.7 L", {"brand": "The brand Norvella is lost"}),
        ("Norvella Kettle 7.1 L", {"unsupported": 'Not in the product\'s data: "7.1"'}),
        ("Norvella Cordless Kettle 25 L", {"unsupported": 'Not in the product\'s data: "Cordless", "25"'}),
        ("Norvella Kettle Not Steel", {"unsupported": 'Not in the product\'s data: "Not"'}),
    ],
)
def test_each_check_flags_its_fault_and_no_other(title, found):
    flags = Checks(title_columns=frozenset({"new"})).flags(title, KETTLE)
    assert {flag.check: flag.message for flag in flags} == found


@pytest.mark.parametrize("offer", ["Free Shipping", "20% off", "$19.99", "Sale"])
def test_promotional_text_holds_a_title_back_only_if_it_is_new(offer):
    title, checks = f"Norvella Kettle {offer}", Checks()
    offered = Product("Kettle Norvella", description=offer)
    assert [(flag.check, flag.inherited) for flag in checks.flags(title, offered)] == [("promotion", False)]
    assert checks.holds_back(title, offered)
    assert not checks.holds_back(title, Product(f"{offer} Kettle Norvella"))


def test_abbreviations_and_brands_in_capitals_are_not_shouting():
    assert not Checks().flags("SONY WH-1000XM5 USB", Product("WH-1000XM5 USB SONY", brand="Sony"))


def test_a_headline_is_measured_as_the_platforms_count():
    ad, checks = Product("", description="茶" * 20), Checks(limit=30, headlines=True)
    assert "length" not in [flag.check for flag in checks.flags("茶" * 15, ad)]
    assert checks.flags("茶" * 16, ad)[0].message == "32 characters, and the limit is 30"
