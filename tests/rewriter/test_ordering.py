"""From labels to the chosen order. The labels are written out here as a perfect model would give them."""

from itertools import product as combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rewriter import Product
from rewriter.bonds import bonds
from rewriter.chunks import Role
from rewriter.clues import Clues
from rewriter.ordering.choice import choose_all
from rewriter.ordering.features import features
from rewriter.ordering.proposals import propose
from rewriter.ordering.reading import Labels, read
from rewriter.ordering.scorer import PRIOR, Scorer
from rewriter.pointer.primer import parse_phrases, primer_titles
from rewriter.words import obstacle, same_words
from tests.rewriter.odd import titles


def labelled(line, **columns):
    phrases = parse_phrases(line)
    rows = [
        (
            role,
            0.99,
            0.99 if place == 0 else 0.01,
            0.99 if role == Role.TYPE and place == text.count(" ") else 0.01,
            (0.05, 0.95, 0.5)[core],
        )
        for role, text, core in phrases
        for place in range(len(text.split()))
    ]
    return Product(" ".join(phrase.text for phrase in phrases), **columns), Labels(*map(list, zip(*rows, strict=True)))


def rewritten(line, scorer=None, **columns):
    product, labels = labelled(line, **columns)
    return choose_all([product], {product.title: labels}, scorer or Scorer())[0]


@pytest.mark.parametrize(
    ("line", "text", "reason"),
    [
        ("f:Wow Deal b:Alto t:Gizmo a:Red", "Alto Gizmo Red Wow Deal", 'Put "Alto" first, "Wow Deal" last'),
        (
            "b:Alto n:Ranger X2 a:26000 DPI a:Dual Mode a:RGB Backlit t:Gaming Mouse, a:Black",
            "Alto Ranger X2 Gaming Mouse 26000 DPI Dual Mode RGB Backlit, Black",
            'Put "Gaming Mouse" earlier',
        ),
        (
            "b:Alto u:Women's a:High Waist a:Floral Print a:Side Slit d:Casual t:Skirt",
            "Alto Women's Casual Skirt High Waist Floral Print Side Slit",
            'Put "Skirt" earlier',
        ),
        (
            "a:Genuine Leather a:Drop Resistant a:Magnetic t:Phone Case c:for iPhone 13 a:(not plus)",
            "Phone Case for iPhone 13 Genuine Leather Drop Resistant Magnetic (not plus)",
            'Put "Phone Case" earlier',
        ),
        (
            "b:Alto n:Explorer a:Two Person a:Puncture Resistant a:Vinyl t:Kayak c:with Aluminium Oars",
            "Alto Explorer Two Person Kayak Puncture Resistant Vinyl with Aluminium Oars",
            'Put "Kayak" earlier',
        ),
        (
            "t:Camping Stove t:Gas Burner k:Picnic k:Hiking t:Outdoor Cooker k:Survival Gear t:Furnace "
            "a:3000W a:Titanium",
            "Camping Stove 3000W Titanium Gas Burner Picnic Hiking Outdoor Cooker Survival Gear Furnace",
            "Put attributes earlier",
        ),
    ],
)
def test_brand_and_type_come_early_and_filler_last(line, text, reason):
    rewrite = rewritten(line)
    assert (rewrite.text, rewrite.reason) == (text, reason)
    assert 0.5 < rewrite.confidence <= 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("b:Alto a:Steel t:Water Bottle a:750 ml f:Hot Sale", "Already in a good order"),
        ("b:Alto t:Welding Goggles a:Shade 5 a:Flip Front a:Vented t:Workshop Eyewear", "Already in a good order"),
        (
            "a:Black a:Two Finger a:Anti Smudge k:Glove c:for Artists and Any t:Drawing Tablet",
            "No order is clearly better",
        ),
        ("n:Quiet Harbour Evenings a:Paperback", "No product type found"),
        ("b:Alto n:Grand Northern Expedition Series t:Kayak", "No order is clearly better"),
    ],
)
def test_the_original_is_kept_unless_an_order_is_clearly_better(line, reason):
    rewrite = rewritten(line, category="Eyewear")
    assert (rewrite.text, rewrite.confidence, rewrite.reason) == (labelled(line)[0].title, None, reason)


def test_the_brand_column_overrules_the_model():
    assert rewritten("f:New Leaf t:Teapot", brand="New Leaf").text == "New Leaf Teapot"


def test_an_attribute_column_overrules_the_model():
    assert rewritten("f:Best Blue t:Teapot").text == "Teapot Best Blue"
    assert rewritten("f:Best Blue t:Teapot", attributes={"Colour": "best blue"}).text == "Best Blue Teapot"


@given(titles, st.randoms(use_true_random=False))
def test_whatever_the_model_says_words_and_bonds_survive(title, random):
    if obstacle(title):
        return
    tokens = title.split()
    chances = ([random.choice((0.01, 0.5, 0.99, 0.99)) for _ in tokens] for _ in range(4))
    labels = Labels([random.choice(list(Role)) for _ in tokens], *chances)
    product = Product(title, "Norvik", "Bottles")
    bound = bonds(Clues.read(product))
    for order in propose(read(product, labels)):
        assert sorted(index for span in order for index in range(*span)) == list(range(len(bound)))
        assert not any(bound[start] for start, _ in order)
    [rewrite] = choose_all([product], {title: labels}, Scorer())
    assert all(same_words(text, title) for text in (rewrite.text, *rewrite.runners_up))
    assert rewrite.text not in rewrite.runners_up


def test_votes_teach_a_taste_and_others_teach_it_back():
    def taught(scorer, *, type_first):
        pairs = []
        for brand, kind in combinations(("Alto", "Norvik", "Kesh Home"), ("Desk Lamp", "Mug", "Rain Jacket")):
            reading = read(*labelled(f"b:{brand} t:{kind} a:Red"))
            orders = [reading.title.order_of(text) for text in (f"{brand} {kind} Red", f"{kind} {brand} Red")]
            pairs.append([features(reading, order) for order in orders[:: -1 if type_first else 1]])
        return scorer.fit(pairs * 10)

    unseen = "b:Ruma t:Yoga Mat a:6 mm"
    assert rewritten(unseen).runners_up == ("Yoga Mat Ruma 6 mm",)
    type_first = taught(Scorer(), type_first=True)
    assert rewritten(unseen, type_first).text == "Yoga Mat Ruma 6 mm"
    assert rewritten(unseen, taught(type_first, type_first=False)).text == "Ruma Yoga Mat 6 mm"


def test_a_saved_scorer_loads_when_features_have_been_added(tmp_path):
    (tmp_path / "scorer.json").write_text('{"cuts": -9}')
    assert Scorer.load(tmp_path).weights == PRIOR._replace(cuts=-9)


def test_every_primer_line_is_made_of_whole_phrases():
    assert len(primer_titles()) > 600
    assert all(len(title) > 1 and all(phrase.bare.text for phrase in title) for title in primer_titles())
