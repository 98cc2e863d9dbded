"""The word lists behind the rules, and behind the weak labels that a model trains on."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files

from rewriter.words import Span, key, stem


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = word_set(
    "for with without w/ w/o in by from on at fits compatible suitable including includes incl featuring not no "
    "non fur mit ohne pour avec sans para con sin per senza voor"
)
CONNECTORS = word_set("& and or + / x × * of to n de du la le und et y e en cum vs")
ARTICLES = word_set("the a an all your my most")
UNITS = word_set(
    "mm cm m km in inch inches ft feet foot yd yard yards meter meters metre metres mtr g gm gms gr gram grams kg kgs "
    "mg mcg iu lb lbs pound pounds oz ounce ounces fl fluid ml cl l lt ltr ltrs liter liters litre litres gal gallon "
    "gallons qt quart cup cups cu cc w kw watt watts v volt volts a amp amps mah ah wh hz khz mhz ghz kb mb gb tb "
    "mbps gbps dpi lpi mp fps rpm btu hp psi bar db lm lumen lumens k kt karat carat ct count pc pcs piece pieces "
    "pack packs pk pair pairs set sets sheets rolls pages tablets capsules softgels servings pods bags star stars ton "
    "tons seater person people tier tiers layer layers ply string strings section sections speed speeds port ports "
    "key keys button buttons core cores pin way burner burners door drawer drawers slice year years yrs month months "
    "day days hour hours hr hrs min mins degree degrees color colors colours level levels bit gauge tc gsm percent % "
    "frets fret led leds lens lenses jars blades channel wheel wheels slots compartments"
)
SPEC_NOUNS = word_set(
    "ram rom ssd hdd emmc storage memory battery camera display screen warranty capacity gen generation"
)
NUMBERED = word_set(
    "size no number model type class grade gen series version vol age ages spf pack set uk us eu vitamin"
)
MODEL_SUFFIXES = word_set("pro max plus mini ultra lite air se xl xs xr fe note series gen edition")
AUDIENCES = word_set(
    "men men's mens man male women women's womens woman female ladies lady lady's unisex boy boys boy's girl girls "
    "girl's kid kids kid's children children's child baby toddler infant adult adults youth junior"
)
COLOURS = word_set(
    "black white grey gray silver gold golden red blue green yellow orange pink purple violet brown beige navy teal "
    "maroon burgundy olive khaki ivory cream tan turquoise charcoal multicolor multicolour clear transparent"
)
MATERIALS = word_set(
    "cotton leather wool silk linen denim polyester nylon canvas suede velvet fleece satin lace mesh rubber silicone "
    "plastic acrylic glass ceramic porcelain wood wooden bamboo oak mahogany metal steel iron aluminum aluminium "
    "alloy brass copper titanium carbon marble"
)
# Nouns that name a product only together with the word before them.
COLLECTIVES = word_set("set sets kit kits combo pack bundle pair system machine pc")


class Phrases:
    """A list of phrases, found in a title whatever their case or plural ending."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = list(phrases)
        self._stems = {tuple(stem(key(word)) for word in phrase.split()) for phrase in self.phrases}
        self._longest: dict[str, int] = {}
        for stems in self._stems:
            self._longest[stems[-1]] = max(len(stems), self._longest.get(stems[-1], 0))

    def ending_at(self, stems: Sequence[str], index: int) -> int:
        """The length of the longest phrase whose last word is this one, or 0."""
        for length in range(min(self._longest.get(stems[index], 0), index + 1), 0, -1):
            if tuple(stems[index + 1 - length : index + 1]) in self._stems:
                return length
        return 0

    def find(self, stems: Sequence[str]) -> Iterator[Span]:
        for index, word in enumerate(stems):
            if word in self._longest and (length := self.ending_at(stems, index)):
                yield index + 1 - length, index + 1


@cache
def wordlist(name: str) -> Phrases:
    """One of wordlists/: phrases between commas or line ends, with # comments."""
    lines = (files("rewriter") / "wordlists" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return Phrases(phrase.strip() for line in lines if line and line[0] != "#" for phrase in line.split(","))
