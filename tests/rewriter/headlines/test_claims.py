import pytest

from rewriter.headlines.claims import is_well_formed, unsupported_claims
from tests.rewriter.headlines.ads import ad

INVENTED = [
    # An offer, price, number, superlative, brand or product that is not there at all.
    ("Sturdy tents for families.", "Tents - Free Shipping"),
    ("Tents from $49.", "Tents from $39"),
    ("Over 100 tents.", "Over 100s Tents"),
    ("Good tents.", "Best Tents"),
    ("Trail shoes in stock.", "Norvik Trail Shoes"),
    ("Car loans with quick approval.", "Best Credit Card Loans"),
    ("Daily car news.", "New Car"),
    # The words are all there, and the claim is not.
    ("Thin credit? Bring a card for car loans.", "Credit Card Loans"),
    ("Car loans for students.", "Cars for Students"),
    ("We sharpen your skates.", "Get Your Skates"),
    ("Compare credit cards and car loans.", "Credit Card Loans"),
    ("Free returns. Fast shipping.", "Free Shipping"),
    ("Free returns and fast shipping.", "Free Shipping"),
    ("Free car wash for members.", "Free Car"),
    ("Ask for the free sample download.", "Free Download"),
    ("The best family tents in town.", "Best Tents"),
    ("30% off camping lanterns.", "30% Off Lanterns"),
    ("Best service. Used boats.", "Best Boats"),
    ("Boots $20 and hats $5.", "Boots $5"),
    ("Boots $20, hats $5.", "Hats $20"),
    ("New boots in. 30% off hats.", "Boots - 30% Off"),
    ("Sturdy boots. Hats on sale.", "Boots on Sale"),
    ("Our kettles save 20% on power.", "Save 20% on Kettles"),
    ("Tents with a 2 year warranty.", "2 Warranty"),
    ("Rare coins. Sign up today.", "Coins Up"),
    ("Deals on '19 vans.", "19 Vans"),
    ("We buy gold. We sell silver.", "Sell Gold"),
    # A qualifier or a condition is lost.
    ("Up to 70% off boots.", "70% Off Boots"),
    ("Boots from $20.", "Boots $20"),
    ("Boots starting at $20.", "Boots at $20"),
    ("One of the best hotels.", "Best Hotels"),
    ("You could save $400.", "Save $400"),
    ("Free shipping on orders over $50.", "Free Shipping"),
    ("Free shipping, with any purchase.", "Free Shipping"),
    ("Music for $10 a month.", "Music for $10"),
    ("Buy two get one free.", "Get One Free"),
    ("Second lesson free.", "Lesson Free"),
    ("Bake with sugar free jam.", "Free Jam"),
    ("Gluten-free bread.", "Free Bread"),
    ("Can hens lay 300 eggs?", "Hens Lay 300 Eggs"),
    # A negation is lost, or moved.
    ("No booking fee.", "Booking Fee"),
    ("We do not offer free shipping.", "Free Shipping"),
    ("Free shipping is not available.", "Free Shipping"),
    ("No contract. Low fees.", "No Fees"),
]
SUPPORTED = [
    ("Free shipping on tents.", "Free Shipping"),
    ("Ask for a FREE online fitting!", "Free Fitting"),
    ("Up to 70% off boots.", "Up to 70% Off Boots"),
    ("Free shipping over $50.", "Free Shipping Over $50"),
    ("Boots from $1,299.50 while they last.", "Boots from $1,299.50"),
    ("Quotes for car insurance.", "Car Insurance Quotes"),
    ("The best family tents in town.", "Best Family Tents"),
    ("Deals on '19 vans.", "'19 Vans"),
    ("10 sturdy tents.", "10 Tents"),
    ("We repair any bike.", "Repair Your Bikes"),
    ("No booking fee.", "No Booking Fee"),
    ("Bake with sugar free jam.", "Sugar Free Jam"),
    ("Norvik® Wi-Fi routers.", "Find Norvik Wi-Fi Routers"),
]


@pytest.mark.parametrize(("description", "headline"), INVENTED)
def test_an_invented_claim_is_found(description, headline):
    assert unsupported_claims(headline, ad(description))


@pytest.mark.parametrize(("description", "headline"), SUPPORTED)
def test_what_the_ad_says_may_be_said(description, headline):
    assert unsupported_claims(headline, ad(description)) == []


def test_an_offer_does_not_move_to_a_word_of_the_url():
    assert unsupported_claims("Tents - Free", ad("Compare prices for free.", display_url="kesh.example/tents"))


def test_the_fault_is_named_in_the_headlines_own_words():
    assert unsupported_claims("Cheap Tents by Kesh", ad("Tents.")) == ["Cheap", "Kesh"]
    assert unsupported_claims("Free Returns", ad("Free shipping. Easy returns.")) == ["Free Returns"]


@pytest.mark.parametrize(
    "source",
    [
        {"brand": "Garden Tools"},
        {"display_url": "www.garden-tools.example"},
        {"display_url": "gardentools.example"},
        {"Final URL": "https://norvik.example/GardenTools.html"},
        {"Final URL": "https://norvik.example", "Path 1": "garden_tools"},
        {"Keywords": "spades, [garden tools]"},
        {"Description 2": "All garden tools."},
        {"Landing page text": "Welcome\nGarden tools"},
    ],
)
def test_each_of_the_advertisers_texts_is_evidence(source):
    assert unsupported_claims("Garden Tools", ad("Order today.", **source)) == []


@pytest.mark.parametrize(
    "source",
    [
        {"title": "Garden Tools"},
        {"Headline 2": "Garden Tools"},
        {"Campaign": "Garden Tools"},
        {"Negative keywords": "garden tools"},
        {"Keywords": "spades, -garden tools"},
        {"Final URL": "https://norvik.example/?utm=garden+tools"},
        {"display_url": "kindergardentoolshed.example"},
    ],
)
def test_nothing_else_is(source):
    assert unsupported_claims("Garden Tools", ad("Order today.", **source))


@pytest.mark.parametrize(
    "headline",
    [
        "Auto Auto Insurance",
        "Auto Insurance for Autos",
        "Auto-Insurance: Auto",
        "Smithgolf Golf",
        "Tents for for Families",
        "Tents for Your",
        "Tents:",
        "Kesh: Tents",
        "And Tents",
        "Get Your Now",
        "Sturdy Family Tents and Shelter",
        "防水テントと寝袋を全国にお届け中",
        "",
    ],
)
def test_repeats_loose_ends_and_long_headlines_are_ill_formed(headline):
    assert not is_well_formed(headline)


@pytest.mark.parametrize(
    "headline", ["Sturdy Family Tents & Shelters", "防水テントと寝袋を全国にお届け", "$1,000,000 Cover"]
)
def test_a_headline_may_fill_the_limit(headline):
    assert is_well_formed(headline)
