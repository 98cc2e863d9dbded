import pytest

from rewriter.headlines.ad import Ad
from rewriter.headlines.health import ad_health
from rewriter.headlines.lessons import lessons
from rewriter.headlines.text import headline_of, tokens, width
from tests.rewriter.headlines.ads import ad


@pytest.mark.parametrize(
    ("text", "expected"), [("Tents", 5), ("Café", 4), ("Палатки", 7), ("テント", 6), ("텐트 A", 6), ("帐篷⛺", 6)]
)
def test_width_is_counted_as_the_platforms_count(text, expected):
    assert width(text) == expected


def test_prices_names_and_addresses_stay_whole():
    assert tokens("- Kesh® Wi-Fi, $2,315.50 24/7 in the U.S. at kesh.example.Order now’s…") == [
        "-", "Kesh", "Wi-Fi", ",", "$2,315.50", "24/7", "in", "the", "U.S.", "at", "kesh.example", ".", "Order",
        "now's", "…",
    ]  # fmt: skip


def test_headlines_are_in_title_case_without_shouting():
    assert headline_of(tokens("the FREE iPhone CRM For A TRAVELLER: on time")) == (
        "The Free iPhone CRM for a Traveller: On Time"
    )


def test_a_wide_row_is_read_whatever_the_case_of_its_headers():
    columns = {
        "HEADLINE 2": "{KeyWord:Dry Tents}",
        "Headline 2 position": "1",
        "description_2": "Tents &amp; pegs.",
        "final url": "https://user:secret@www.kesh.co.uk:8443/camping/FamilyTents.php?ref=1",
        "Path 1": "sale",
        "Keywords": '"dry tents"; +pegs',
    }
    read = Ad.read(ad("Stay dry.", "Tents", **columns))
    assert read.headlines == ("Tents", "Dry Tents")
    assert read.passages == ("Stay dry.", "Tents & pegs.", "dry tents", "pegs")
    assert (read.display_url, read.site, read.path) == (
        "kesh.co.uk/sale",
        ["kesh"],
        ["sale", "camping", "Family Tents"],
    )


def test_a_description_is_flagged_above_90():
    assert Ad.read(ad("a" * 90)).flag == ""
    assert Ad.read(ad("Fine.", **{"Description 2": "帐" * 46})).flag == (
        "A description has 92 characters, and the limit is 90"
    )


def test_a_long_headline_teaches_its_parts_that_fit():
    long = ad("Tents.", "Kesh Outdoors - Tents for Every Season and Every Family | Dry Tents")
    assert lessons(Ad.read(long)) == ["Kesh Outdoors", "Dry Tents"]
    assert lessons(Ad.read(ad("", "Dry Tents"))) == []


def test_health_counts_problems_and_recommends_training_only_with_enough_headlines():
    ads = [ad("x" * 91), ad("", "y" * 31), ad("Палатки.", "Палатки")]
    health = ad_health(ads)
    assert (list(health.counts.values()), health.recommended) == ([1, 1, 1, 1, 1], "rules")
    assert ad_health([ad("Tents.", f"Tent {number}") for number in range(200)]).recommended == "model"
