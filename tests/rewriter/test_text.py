"""Cleaning, words and separators, bonds and chunks."""

import subprocess
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewriter import Product
from rewriter.bonds import bonds
from rewriter.chunks import chunk
from rewriter.cleaning import clean_title
from rewriter.clues import Clues, category_nouns
from rewriter.metrics import token_accuracy, type_is_early
from rewriter.words import Title, same_words, stem, words_of
from tests.rewriter.odd import titles


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("  Steel   Bottle ", "Steel Bottle"),
        ("Men&#39;s 38&quot; Salt &amp;amp; Pepper", "Men's 38\" Salt & Pepper"),
        ("Salt &amp Pepper", "Salt & Pepper"),
        ("pens&notebooks; R&D &bogus;", "pens&notebooks; R&D &bogus;"),
        ("Mug\x00\x07\u200b\tBlue\xa0Large\n", "Mug Blue Large"),
        ("【Sale】Ｍｕｇ，Blue（2）１，０００", "[Sale] Mug, Blue (2) 1,000"),
        ("Cafe\u0301 ½ Norvik™ \ud83d", "Café ½ Norvik™"),
        ("&#xFF06;amp; &#0;", "& \ufffd"),
    ],
)
def test_cleaning(raw, clean):
    assert clean_title(raw) == clean


@given(
    st.lists(st.sampled_from(["&", "amp;", "#", "38;", "lt;", "，", "（", " ", "\x00", "＆", "1"]) | st.characters())
)
def test_cleaning_is_idempotent_and_leaves_no_control_character(parts):
    cleaned = clean_title("".join(parts))
    assert clean_title(cleaned) == cleaned
    assert not any(character < " " for character in cleaned)
    cleaned.encode()


def test_punctuation_inside_a_word_is_no_separator():
    title = Title.split("- Wi-Fi Plug, 1,000 W | M/L - Red ,")
    assert title.words == ["Wi-Fi", "Plug", "1,000", "W", "M/L", "Red"]
    assert title.gaps == ["", " ", ", ", " ", " | ", " - "]
    assert title.places == [1, 2, 3, 4, 6, 8]


@pytest.mark.parametrize(
    ("text", "spans", "arranged"),
    [
        ("Hot Sale, Norvik Mug", [(2, 4), (0, 2)], "Norvik Mug, Hot Sale"),
        ("Mug, Hot Sale, Blue", [(0, 1), (3, 4), (1, 3)], "Mug, Blue, Hot Sale"),
        ("Norvik Tall Steel Mug, Blue", [(0, 1), (3, 4), (1, 3), (4, 5)], "Norvik Mug Tall Steel, Blue"),
    ],
)
def test_separators_move_with_their_phrases(text, spans, arranged):
    assert Title.split(text).arrange(spans) == arranged


@given(titles)
def test_the_quick_way_to_a_titles_words_gives_the_same_words(text):
    assert words_of(text) == Title.split(text).words


@given(titles, st.integers())
def test_any_order_keeps_the_words_adds_no_separator_and_can_be_read_back(text, seed):
    title = Title.split(text)
    spans = Random(seed).sample([(index, index + 1) for index in range(len(title))], len(title))
    if spans:
        arranged = title.arrange(spans)
        again = Title.split(arranged)
        assert again.words == [title.words[start] for start, _ in spans]
        assert again.text(0, len(again)) == arranged  # nothing dangles or is doubled
        assert len(again.breaks) <= len(title.breaks)
        assert Title.split(title.arrange(title.order_of(arranged))).words == again.words


def test_a_reordering_has_the_same_words_in_the_same_case():
    assert same_words("Mug, Blue - Tall", "Tall Mug | Blue")
    assert not same_words("Mug Blue", "blue Mug")
    assert not same_words("Mug Blue", "Blue Mug Mug")
    assert Title.split("Mug Blue").order_of("Mug Red") is None


@pytest.mark.parametrize(
    "phrase",
    [
        "Stone Harbor",
        "(Blue, Pack of 2)",
        "[New (2 m) cable]",
        '"Gone Fishing Today"',
        "750 ml",
        "16 fl oz",
        "12 x 8 inch",
        "2 - 4 Person",
        "16GB RAM",
        "Size XL",
        "Salt & Pepper",
        "for iPhone 13",
        "for Samsung Galaxy S23 Ultra",
        "not plus",
        '"I ❤ My Red Dog"',
        "(Age > 3 Years Kids Red)",
        "(Dogs < 5 kg)",
        "❤️ Alto Red Life ❤️",
        "★★ Alto Red Life ★★",
        "☆Alto Red Life☆",
        "< Alto Red >",
    ],
)
def test_bonds_hold_a_phrase_together(phrase):
    clues = Clues.read(Product(f"Sturdy Cover {phrase} Portable", brand="stone harbor"))
    assert bonds(clues) == [False, False, False, *[True] * (len(clues.title) - 4), False]


def test_a_lone_ornament_binds_nothing():
    assert not any(bonds(Clues.read(Product('✅ Portable Curved Black 27.5" Monitor'))))


def test_chunks_name_their_roles():
    clues = Clues.read(Product("Hot Sale Norvik Men's Stainless Steel 750 ml Water Bottle with Lid, Flask", "Norvik"))
    assert [(clues.title.text(*part.span), part.role.name) for part in chunk(clues)] == [
        ("Hot Sale", "FILLER"),
        ("Norvik", "BRAND"),
        ("Men's", "AUDIENCE"),
        ("Stainless Steel", "ATTRIBUTE"),
        ("750 ml", "ATTRIBUTE"),
        ("Water Bottle", "TYPE"),
        ("with Lid", "COMPLEMENT"),
        ("Flask", "KEYWORD"),
    ]


def test_a_complement_runs_to_the_end_of_its_phrase():
    clues = Clues.read(Product("Mug for Tea Lovers Blue"))
    assert [clues.title.text(*part.span) for part in chunk(clues)] == ["Mug", "for Tea Lovers", "Blue"]


@pytest.mark.parametrize("text", ["New Balance Shoes", "Hot Water Bottle", "2018 World Cup Ball", "Hot Wheels Car"])
def test_names_that_sound_like_filler_are_not(text):
    assert Clues.read(Product(text)).filler == []


def test_a_category_names_its_nouns_and_a_department_none():
    assert category_nouns("Home > Mugs & Tea Cups") == {"mug", "cup"}
    assert category_nouns("Cell Phones & Accessories") == category_nouns("Clothing > Men") == set()


@pytest.mark.parametrize("pair", ["hoodie hoodies", "battery batteries", "dress dresses", "watch watches", "box boxes"])
def test_singular_and_plural_share_a_stem(pair):
    assert len(set(map(stem, pair.split()))) == 1


def test_token_accuracy_is_equation_two():
    assert token_accuracy("a c b d", "a b c d") == 0.5
    assert token_accuracy("a b", "a b c d") == 1
    assert token_accuracy("", "a") == 0


def test_type_is_early_counts_to_character_35():
    assert type_is_early("x" * 31 + " mug, red", "Home > Tea Mugs") is True
    assert type_is_early("x" * 32 + " mug", "Mugs") is False
    assert type_is_early("Blue cup", "Mugs") is None


def test_what_needs_no_model_imports_neither_torch_nor_django():
    code = (
        "import sys, rewriter, rewriter.health, rewriter.training, rewriter.evaluation;"
        "[rewriter.load(name).rewrite(['Hot Sale Mug']) for name in ('rules', 'complete')];"
        "sys.exit(bool({'torch', 'django'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
