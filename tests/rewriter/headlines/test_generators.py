"""What holds for every headline generator."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rewriter import RewriterError, load
from rewriter.headlines.claims import repeats, unsupported_claims
from rewriter.headlines.text import tokens, width
from tests.rewriter.headlines.ads import ad, shop_ads

WORDS = (
    "free best no up to 70% $5 off tents tent the for and , . ? - : テント ⛺ Ünï İ ß {x} 1,000 U.S. <extra_id_0> </s>"
)
TEXTS = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join) | st.text(max_size=40)


def test_a_model_taught_to_promise_free_shipping_does_so_only_where_the_ad_does(generator):
    ads = shop_ads()
    for product, new in zip(ads, generator.giving(15).rewrite(ads), strict=True):
        promised = any("free shipping" in text.lower() for text in (new.text, *new.runners_up))
        assert promised == ("Free shipping" in product.description)


@settings(max_examples=40)
@given(st.lists(st.builds(ad, TEXTS, brand=TEXTS, display_url=TEXTS, keywords=TEXTS), min_size=1, max_size=3))
def test_any_ad_gets_fitting_supported_headlines_or_a_reason(generator, ads):
    for product, new in zip(ads, generator.giving(3).rewrite(ads), strict=True):
        assert new.reason
        for text in filter(None, (new.text, *new.runners_up)):
            assert width(text) <= 30
            assert not repeats(tokens(text))
            assert unsupported_claims(text, product) == []


def test_a_rich_ad_gets_fifteen_distinct_headlines(generator):
    rich = ad(
        "Compare family tents, steel kettles and garden chairs. Travel lamps for bikes. Free returns. Easy repairs.",
        keywords="hiking boots, camp beds, dry bags, tent pegs, gas stoves, trail maps, rain coats, sun hats, socks",
    )
    [new] = generator.giving(15).rewrite([rich])
    assert len({text.lower() for text in (new.text, *new.runners_up)}) == 15
    assert generator.rewrite([rich])[0].runners_up == ()
    with pytest.raises(RewriterError, match="1 to 15"):
        generator.giving(16)


def test_each_odd_ad_has_a_stated_outcome(generator):
    ads = [
        ad("", "Old Headline"),
        ad("防水テント。全国に送料無料でお届けしますのでご安心ください。"),
        ad("Палатки для всей семьи, без предоплаты и без доставки по стране."),
        ad("全国に送料無料でお届けしますのでご安心ください", "テント"),
        ad("Supercalifragilisticexpialidocious", brand="Kesh"),
    ]
    other_script = "Taken from the description, as a whole clause: it is in another script"
    assert [(new.text, new.reason) for new in generator.rewrite(ads)][:4] == [
        ("Old Headline", "No description, keywords or landing page to write from"),
        ("防水テント", other_script),
        ("Палатки для всей семьи", other_script),
        ("テント", "No phrase of the ad stands by itself in 30 characters"),
    ]
    assert "Kesh" in generator.rewrite(ads[4:])[0].text


def test_a_huge_description_is_flagged_and_still_served(generator):
    [new] = generator.rewrite([ad("Steel kettles for the family. " * 5000)])
    assert new.text
    assert new.reason.endswith("and the limit is 90")


def test_the_rules_prefer_the_phrase_that_names_the_subject():
    product = ad("Great offers every day. Shop family tents at low prices!", display_url="kesh.example/family-tents")
    [new] = load("rules", kind="headline").rewrite([product])
    assert (new.text, new.reason) == ("Family Tents at Low Prices", "Taken from the description")
