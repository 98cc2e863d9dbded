"""The classes of English words that headlines and their guard tell apart. Every word here is in lower case."""

import re
from functools import lru_cache

from rewriter.lexicon import word_set
from rewriter.words import stem

CONJUNCTIONS = word_set("& and or but then plus while")
PREPOSITIONS = word_set("about at by for from in into of on to with")
_LEADING = word_set("a an the your our my their its is are how what why")
ADVERBS = word_set("now today here")
_OPENERS = word_set("find see explore discover")
PLAIN = PREPOSITIONS | _LEADING | ADVERBS | _OPENERS | word_set("& and you")
"""Words that promise nothing, so a headline may use them without support."""

NEGATIONS = word_set("""no not never without nor except excluding excludes excluded avoid zero don't doesn't won't
    can't cannot isn't aren't didn't dont""")
UNFINISHED = (
    PREPOSITIONS | _LEADING | CONJUNCTIONS | _OPENERS | NEGATIONS
    | word_set("""as than that which who when if until we we'll we're i they can could will would should may might must
        has have be was were do does so very most every any each this these those his her per via over under
        after before like between through thru just only also what's it's here's that's get learn need want
        looking""")
)  # fmt: skip
"""No headline ends on one of these."""
PARTICLES = word_set("all more up out")
"""These mean something else beside another word: "sign up" is not "stocks up"."""
GRAMMAR = UNFINISHED | PLAIN | PARTICLES | word_set("it us me them he she there")

VERBS = word_set("""apply ask become book browse build buy call check choose click compare contact create download
    earn enjoy enter give go grow hire improve join let make meet order pay protect read receive register rent
    request save search sell send shop sign start stop take try use view visit watch""")
"""These open a phrase, so they are never the middle of a product's name."""
BROWSING = word_set("browse compare search shop try view visit")
"""These suit anything that an ad names."""

_SUPERLATIVES = word_set("best worst top leading most least only first ultimate premier favorite favourite unbeatable")
_PROMISES = word_set("""free complimentary off cheap low lower cheaper affordable discounted unlimited guaranteed
    official certified accredited approved licensed authorized authorised insured genuine instant lifetime exclusive
    half award-winning proven two three four five six seven eight nine ten hundreds thousands millions""")
_NOT_SUPERLATIVE = re.compile(r".*(?:vest|test|quest|west|guest|terest|forest|arrest|honest|gest|chest|crest|modest)")
_YEAR = re.compile(r"(?:19|20)\d\d")

OFFERS = word_set("""sale clearance deal offer coupon discount save saving promotion promo bonus rebate warranty
    guarantee trial shipping delivery refund financing liquidation""")
"""Singular. An offer holds only for what it is stated of."""
GIFTS = word_set("""trial demo sample quote estimate shipping delivery return consultation report guide download
    info information ebook webinar tour kit app price rate fee""")
"""Singular. What is free or low ends with one of these: a "free sample download" is no free download."""
TAILS = word_set("""online available solution service pro program collection source specialist expert provider
    company range selection""")
"""Singular. A name says the same without these at its end."""
UNITS = word_set("off second minute min hour day week month year thousand million billion percent cent gb mb tb")
QUALIFIERS = NEGATIONS | word_set("""up from over under starting starts low little less almost nearly about around
    average avg among one could may might if win chance""")
"""Before a claim, these change it: "up to 70% off", "one of the best"."""
CONDITIONS = NEGATIONS | word_set("""over above with w when if after until thru through per order select selected
    purchase minimum min member subscriber only first new day week month mo year hour night ended expired
    unavailable""")
"""Singular. After a price or an offer, these limit it: "free shipping over $99", "$10 a month"."""
FREE_OF = word_set("""risk toll gluten sugar hassle pain tax duty interest hands debt feel stress worry fat dairy
    drug smoke alcohol cruelty bpa ad oil chemical commission maintenance break set""")
"""Before "free", these make it no offer."""

SMALL = word_set("a an and as at by for from in of on or per the to vs with")
"""Title case leaves these in lower case."""
SHOUTED = PLAIN | VERBS | word_set("all best big deal deals free huge new no not off only sale top")
"""In capitals, these are no acronyms."""


@lru_cache(maxsize=50_000)
def root(word: str) -> str:
    """One form for a singular, a plural and a possessive. A claim has no other form: "1000s" is not "1000"."""
    return word if word in GRAMMAR or word == "news" or is_claim(word) or not word[-1].isalpha() else stem(word)


@lru_cache(maxsize=50_000)
def is_claim(word: str) -> bool:
    """Whether the word is a number, a superlative, a promise or a negation: true only of what it stands beside."""
    if word in _PROMISES or word in NEGATIONS or is_number(word):
        return True
    first = word.partition("-")[0]
    graded = len(first) > 5 and first.endswith("est") and not _NOT_SUPERLATIVE.fullmatch(first)
    return graded or first in _SUPERLATIVES or first in _PROMISES


def is_number(word: str) -> bool:
    return not word[0].isalpha() and any(map(str.isdigit, word)) and not _YEAR.fullmatch(word)


def is_content(word: str) -> bool:
    return word not in GRAMMAR
