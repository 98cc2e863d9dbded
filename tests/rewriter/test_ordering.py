"""From labels to the chosen order. The labels are written out here as a perfect model would give them."""

import json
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
from rewriter.ordering.labels import Labels
from rewriter.ordering.proposals import propose
from rewriter.ordering.reading import read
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
        ("f:Wow Deal B:Alto T:Gizmo A:Red", "Alto Gizmo Red Wow Deal", 'Put "Alto" first, "Wow Deal" last'),
        ("d:★ f:Hot Sale d:★ T:Teapot", "Teapot ★ Hot Sale ★", 'Put "★ Hot Sale ★" last'),
        (
            "B:Alto N:Ranger X2 A:26000 DPI a:Dual Mode a:RGB Backlit T:Gaming Mouse, A:Black",
            "Alto Ranger X2 Gaming Mouse 26000 DPI Dual Mode RGB Backlit, Black",
            'Put "Gaming Mouse" earlier',
        ),
        (
            "B:Alto U:Women's a:High Waist A:Floral Print a:Side Slit a:Elastic Back d:Casual T:Skirt",
            "Alto Women's Casual Skirt High Waist Floral Print Side Slit Elastic Back",
            'Put "Casual Skirt" earlier',
        ),
        (
            "a:Genuine Leather a:Drop Resistant a:Card Slots A:Magnetic T:Phone Case C:for iPhone 13 a:(not plus)",
            "Magnetic Phone Case for iPhone 13 Genuine Leather Drop Resistant Card Slots (not plus)",
            'Put "Phone Case" earlier',
        ),
        (
            "B:Alto N:Explorer A:2 Person a:Puncture Resistant a:Double Valve A:Vinyl T:Kayak c:with Aluminium Oars",
            "Alto Explorer Vinyl Kayak 2 Person Puncture Resistant Double Valve with Aluminium Oars",
            'Put "Kayak" earlier',
        ),
        (
            "T:Camping Stove t:Gas Burner k:Picnic k:Hiking t:Outdoor Cooker k:Survival Gear t:Furnace "
            "A:3000W a:Boxed A:Titanium",
            "Camping Stove 3000W Titanium Gas Burner Picnic Hiking Outdoor Cooker Survival Gear Furnace Boxed",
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
        ("B:Alto A:Steel T:Water Bottle A:750 ml f:Hot Sale", "Already in a good order"),
        ("B:Alto T:Welding Goggles A:Shade 5 a:Flip Front a:Vented t:Workshop Eyewear", "Already in a good order"),
        ("B:Alto T:Desk Lamp, a:Touch Control, a:Folding Arm, k:Home Office, A:12 W", "Already in a good order"),
        (
            "a:Black a:Two Finger a:Anti Smudge k:Glove c:for Artists and Any T:Drawing Tablet",
            "No order is clearly better",
        ),
        ("N:Quiet Harbour Evenings A:Paperback", "No product type found"),
        ("B:Alto N:Grand Northern Expedition Series T:Kayak", "No order is clearly better"),
    ],
)
def test_the_original_is_kept_unless_an_order_is_clearly_better(line, reason):
    rewrite = rewritten(line)
    assert (rewrite.text, rewrite.confidence, rewrite.reason) == (labelled(line)[0].title, None, reason)


@pytest.mark.parametrize(
    ("line", "whole"),
    [
        ("B:Alto a:Quick Dry a:Mesh Panels A:Long Sleeve a:Raglan Cut d:Motocross T:Jersey", "Motocross Jersey"),
        ("B:Alto a:Tan Removal A:250 g a:Brown Sugar T:Body Scrub C:for Elbows, c:Knees", "for Elbows, Knees"),
        ("B:Alto f:Brand A:2 m a:Carbon Fibre a:Cork Grip a:Six Guides T:Spinning Rod", "Alto Brand"),
        ("A:4 Pcs a:Stitched N:Night n:Owls a:Double Mesh a:Washable T:Team Vests", "Night Owls"),
        ("f:◤ b:Alto Life f:◢ a:Tempered a:Non Slip A:30 cm T:Chopping Board", "◤ Alto Life ◢"),
        ("f:< n:kk9 f:> a:Soft Touch a:Raised Edge A:Matte Black T:Phone Case", "< kk9 >"),
    ],
)
def test_no_proposal_parts_words_that_read_as_one(line, whole):
    reading = read(*labelled(line))
    texts = [reading.title.arrange(order) for order in propose(reading)]
    assert len(texts) > 1
    assert [text for text in texts if whole not in text] == []


def test_the_brand_column_overrules_the_model():
    assert rewritten("f:New Leaf t:Teapot", brand="New Leaf").text == "New Leaf Teapot"


def test_the_category_names_the_product_where_the_model_sees_none():
    line = "B:Alto A:2 m a:Powder Coated a:Twin Roller a:Wall Mounted a:Left Handed k:Mangle"
    assert rewritten(line).reason == "No product type found"
    assert rewritten(line, category="Laundry > Mangles").text.startswith("Alto Left Handed Mangle 2 m ")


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
    assert type_first.weights.cuts < 0
    assert rewritten(unseen, taught(type_first, type_first=False)).text == "Ruma Yoga Mat 6 mm"


def test_a_saved_scorer_keeps_what_it_learned(tmp_path):
    Scorer(PRIOR._replace(cuts=PRIOR.cuts - 2)).save(tmp_path)
    assert json.loads((tmp_path / "scorer.json").read_text()) == {"learned": {"cuts": -2}}
    assert Scorer.load(tmp_path).weights == pytest.approx(PRIOR._replace(cuts=PRIOR.cuts - 2))


def test_a_scorer_of_format_1_keeps_what_it_learned(tmp_path):
    (tmp_path / "scorer.json").write_text(
        """{"type_early": 0.8, "type_depth": -4.5, "figures_overtaken": 0.4, "category_early": 0.2, "brand_first": -0.7,
        "type_before_brand": 1.5, "filler_in_view": -2.5, "attributes_in_view": 0.65, "attributes_early": 0.45,
        "changed": 0.0, "needless": -0.8, "slight": -0.3, "cuts": -0.2, "doubtful_cuts": -1.6, "name_parted": -1.9,
        "stranded": -0.8, "displaced": -0.25, "orphaned": -0.8, "ragged_start": -0.5, "run_on": -0.7}"""
    )
    scorer = Scorer.load(tmp_path)
    learned = PRIOR._replace(brand_first=PRIOR.brand_first - 2, type_before_brand=PRIOR.type_before_brand + 3)
    assert scorer.weights == pytest.approx(learned)
    assert rewritten("B:Ruma T:Yoga Mat A:6 mm", scorer).text == "Yoga Mat Ruma 6 mm"


def test_every_primer_line_is_made_of_whole_phrases():
    assert len(primer_titles()) > 6000
    assert all(len(title) > 1 and all(phrase.bare.text for phrase in title) for title in primer_titles())
