"""Where the columns and the word lists put a title's brand, product type and filler."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rewriter import lexicon
from rewriter.lexicon import wordlist
from rewriter.product import Product
from rewriter.words import EARLY, Span, Title, key, merged, stem

_YEAR = re.compile(r"20[0-3]\d")
_OPENERS = {"new", "hot", "sale"}
_NOT_A_BRAND = {"generic", "unbranded", "unbrand", "nobrand", "none", "na", "unknown", "other", "oem", "null"}
_DEPARTMENTS = {stem(word) for word in ("accessories", "products", "supplies", "store", "all", "other", "equipment")}
_ATTRIBUTE_COLUMNS = lexicon.word_set("color colour material fabric size pattern capacity flavor flavour scent finish")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Clues:
    title: Title
    stems: list[str]
    brand: Span | None
    filler: list[Span]
    in_category: list[int]
    """The words that the category names as the product."""
    attributes: list[Span]
    """Where the title says what a column such as colour or size says."""

    @classmethod
    def read(cls, product: Product) -> "Clues":
        title = Title.split(product.title)
        stems = [stem(word) for word in title.keys]
        brand = find_brand(title, product.brand)
        branded = range(*brand) if brand else range(0)
        filler = [span for span in _filler(title, stems) if span[0] not in branded and span[1] - 1 not in branded]
        nouns = category_nouns(product.category)
        named = [index for index, word in enumerate(stems) if word in nouns and index not in branded]
        values = [value for name, value in product.attributes.items() if _is_attribute(name)]
        found = [span for value in values if (span := find_phrase(title, value)) and span[0] not in branded]
        return cls(title, stems, brand, filler, named, found)

    def product_type(self) -> Span | None:
        """The first listed product outside any "for ..." or "with ..." phrase."""
        types, title = wordlist("types"), self.title
        nouns = {stop - 1: start for start, stop in types.find(self.stems)}
        for index in self.in_category:
            nouns.setdefault(index, index)
        for index in range(*self.brand) if self.brand else ():
            nouns.pop(index, None)
        found = []
        governed = False
        for index, word in enumerate(title.keys):
            governed = (governed and index not in title.breaks) or title.words[index][0] in "(["
            governed = governed or (index > 0 and word in lexicon.PREPOSITIONS)
            if index in nouns and not governed and not self._counts(index):
                found.append(index)
        if not found:
            return None
        start, head = self._compound(found[0], nouns)
        # A bare singular noun may only describe the product, as "laptop" does a sleeve. Then the category decides.
        bare = start == head and not title.keys[head].endswith("s")
        named = next((index for index in found if index in self.in_category), None)
        if bare and named is not None and (head == 0 or title.end_of(head) > EARLY):
            start, head = self._compound(named, nouns)
        while start < head and not title.breaks.isdisjoint(range(start + 1, head + 1)):
            start += 1
        return start, head + 1

    def _compound(self, head: int, nouns: dict[int, int]) -> tuple[int, int]:
        """In "laptop backpack" the last noun is the product; in "shorts pants swimwear" the first will do."""
        keys, after = self.title.keys, head + 1
        if after < len(keys) and after not in self.title.breaks:
            modifies = after in nouns and not keys[head].endswith("s")
            if modifies or keys[after] in lexicon.COLLECTIVES:
                return nouns[head], after
        return nouns[head], head

    def _counts(self, index: int) -> bool:
        """Whether the noun is a unit here, as in "12 cup"."""
        return index > 0 and self.title.keys[index] in lexicon.UNITS and self.title.keys[index - 1].isdigit()


def letters(text: str) -> str:
    """Text reduced to what stays the same however a name is spaced, cased or punctuated."""
    return _NOT_A_LETTER.sub("", key(text))


def is_brand(column: str) -> bool:
    return letters(column) not in _NOT_A_BRAND and letters(column) != ""


def find_brand(title: Title, brand: str) -> Span | None:
    return find_phrase(title, brand) if brand and is_brand(brand) else None


def find_phrase(title: Title, phrase: str) -> Span | None:
    """Where the title first spells this phrase, however it is spaced, cased or punctuated."""
    if not (wanted := letters(phrase)):
        return None
    for start, word in enumerate(title.keys):
        if word[0] != wanted[0]:
            continue
        seen = ""
        for stop in range(start, len(title)):
            seen += letters(title.keys[stop])
            if seen == wanted or (seen == wanted + "s" and title.keys[stop].endswith("'s")):
                return start, stop + 1
            if not wanted.startswith(seen):
                break
    return None


@lru_cache(maxsize=4096)
def _is_attribute(header: str) -> bool:
    return letters(header.rpartition("/")[2]) in _ATTRIBUTE_COLUMNS


def category_leaf(category: str) -> str:
    return category.rpartition(">")[2].strip()


@lru_cache(maxsize=4096)
def category_nouns(category: str) -> frozenset[str]:
    """The stems of the nouns in a category's leaf: "Mugs & Tea Cups" gives mug and cup. A department gives none."""
    parts = [part.split() for part in re.split(r"[,&/]| and ", category_leaf(category).lower())]
    nouns = {stem(key(part[-1])) for part in parts if part}
    return frozenset() if nouns & _DEPARTMENTS else frozenset(nouns - {stem(word) for word in lexicon.AUDIENCES})


def is_year(word: str) -> bool:
    return len(word) == 4 and _YEAR.fullmatch(word) is not None


def _filler(title: Title, stems: list[str]) -> list[Span]:
    keys = title.keys
    marked = {index for span in wordlist("filler").find(stems) for index in range(*span)}
    if not marked and _OPENERS.isdisjoint(keys):
        return []
    names = {start for start, _ in wordlist("names").find(stems)}
    loose = {index for index, word in enumerate(keys) if word in _OPENERS and index not in names}
    years = {index for index, word in enumerate(keys) if is_year(word)}
    # "New" and "Hot" are filler at the opening or beside a year, and a year is filler beside filler.
    marked |= {index for index in loose if index == 0 or years & {index - 1, index + 1}}
    for _ in range(2):
        marked |= {index for index in loose | years if marked & {index - 1, index + 1}}
    return merged([(index, index + 1) for index in sorted(marked)])
