"""What raters are told, and practise on, for each kind of text."""

from dataclasses import dataclass

from annotations.catalogue.models import TextKind
from annotations.studies.models import Score
from rewriter.headlines.text import HEADLINE_LIMIT


@dataclass(frozen=True)
class Exercise:
    baseline_title: str
    candidate_title: str
    expected: Score
    explanation: str
    category: str = ""
    description: str = ""
    display_url: str = ""


@dataclass(frozen=True)
class Briefing:
    guidelines: str
    reason_tags: tuple[str, ...]
    visible_length: int
    check_words: int  # a shorter text can read well in any order, so it makes no attention check
    practice: tuple[Exercise, ...]


TITLES = Briefing(
    guidelines=(
        "Choose the title that would work better in a Shopping ad for this product.\n\n"
        "A good title says early what the product is, puts the brand and the most important details next, and reads "
        "naturally. Shoppers often see only the part before the cut.\n\n"
        "A title that changes the meaning, or does not fit the product, is the worse one.\n\n"
        "Choose Same when neither is clearly better."
    ),
    reason_tags=("Fluency", "Product type first", "Wrong meaning", "Both bad"),
    visible_length=70,
    check_words=6,
    practice=(
        Exercise(
            "Hot Sale Free Shipping New Arrival Fast Boil Auto Shut-Off Stainless Steel 1.7 L Electric Kettle",
            "Electric Kettle 1.7 L Stainless Steel Fast Boil Auto Shut-Off New Arrival Hot Sale Free Shipping",
            Score.GOOD,
            "The better title says “Electric Kettle” at once. The other spends its visible part on sales talk.",
            category="Kitchen > Kettles",
        ),
        Exercise(
            "Leather Phone Case with Card Holder for 6.1 Inch Phones, Brown",
            "Phone Holder with Leather Card for Inch Case 6.1 Phones, Brown",
            Score.BAD,
            "Both have the same words, but one breaks the phrases and turns a case into a holder.",
            category="Phone accessories > Cases",
        ),
        Exercise(
            "Yoga Mat, Non-Slip, 6 mm, Teal",
            "Yoga Mat, 6 mm, Non-Slip, Teal",
            Score.SAME,
            "Both start with the product and read well. When only small details swap places, choose Same.",
            category="Sport > Yoga mats",
        ),
    ),
)

HEADLINES = Briefing(
    guidelines=(
        "Choose the headline that would work better in this search ad.\n\n"
        "A good headline says what is on offer, reads naturally, and makes a searcher want to click.\n\n"
        "A headline that promises something the ad does not support is the worse one.\n\n"
        "Choose Same when neither is clearly better."
    ),
    reason_tags=("Fluency", "Says what is offered", "Wrong meaning", "Both bad"),
    visible_length=HEADLINE_LIMIT,
    check_words=4,
    practice=(
        Exercise(
            "Welcome to Our Website",
            "Same-Day Bike Repairs",
            Score.GOOD,
            "The better headline names the service. The other could stand above any ad.",
            description="Bring your bike in by noon and ride it home tonight. All makes repaired.",
            display_url="bikes.example",
        ),
        Exercise(
            "Handmade Oak Tables",
            "Oak Tables, Free Shipping",
            Score.BAD,
            "Nothing in the ad offers free shipping, so that headline misleads.",
            description="Solid oak dining tables, made by hand to your measurements.",
            display_url="tables.example",
        ),
    ),
)

BRIEFINGS: dict[str, Briefing] = {TextKind.TITLE: TITLES, TextKind.HEADLINE: HEADLINES}
