"""What a platform, or a careful merchant, would object to in a rewrite."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from annotations.catalogue.models import Batch, TextKind
from annotations.feeds.errors import listing
from annotations.publishing.platforms import platform_of
from rewriter import Product
from rewriter.clues import Clues, find_brand
from rewriter.headlines.claims import unsupported_claims
from rewriter.headlines.text import HEADLINE_LIMIT, width
from rewriter.words import TITLE_LIMIT, Title, key, stem

META_LIMIT = 200

_OFFER = re.compile(
    r"\b\d{1,2} ?% ?off\b|[$€£¥₹₱] ?\d[\d.,]*|\bbuy (?:\d|one) get\b|\b(?:sale|coupon|promo)\b|!!", re.I
)
_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_LONG_WORD = re.compile(r"\b[^\W\d_]{4,}\b")
_THOUSANDS = re.compile(r",(?=\d{3}\b)")
_JOINING = frozenset(["a", "an", "and", "by", "for", "in", "of", "s", "the", "to", "with", "x"])
# A number in one of these columns says nothing about the product.
_NOT_EVIDENCE = re.compile(r"link|url|image|price|stock|inventory|quantity|position|label|published", re.IGNORECASE)


@dataclass(frozen=True)
class Flag:
    check: str
    message: str
    inherited: bool = False  # the title that was rewritten has this fault too


@dataclass(frozen=True)
class Checks:
    """The checks for one batch. `title_columns` hold rewrites, so they are no evidence for them."""

    limit: int = TITLE_LIMIT
    headlines: bool = False
    title_columns: frozenset[str] = frozenset()

    @classmethod
    def of(cls, batch: Batch) -> Self:
        headlines = batch.catalogue.kind == TextKind.HEADLINE
        limit = HEADLINE_LIMIT if headlines else META_LIMIT if platform_of(batch) == "Meta" else TITLE_LIMIT
        return cls(limit, headlines, frozenset(batch.runs.values_list("generator__column", flat=True)))

    def length(self, text: str) -> int:
        return width(text) if self.headlines else len(text)

    def flags(self, text: str, product: Product) -> list[Flag]:
        flags = []
        if (length := self.length(text)) > self.limit:
            flags.append(Flag("length", f"{length} characters, and the limit is {self.limit}"))
        if promotion := self._promotion(text, product):
            inherited = _terms(" ".join(promotion)).keys() <= _terms(product.title).keys()
            flags.append(Flag("promotion", f"Promotional text: {listing(promotion)}", inherited))
        if _shouts(text, product.brand):
            flags.append(Flag("capitals", "All capitals", _shouts(product.title, product.brand)))
        if not _names(text, product.brand) and _names(product.title, product.brand):
            flags.append(Flag("brand", f"The brand {product.brand} is lost"))
        if invented := self._invented(text, product):
            flags.append(Flag("unsupported", f"Not in the {'ad' if self.headlines else 'product'}'s data: {invented}"))
        return flags

    def holds_back(self, text: str, product: Product) -> bool:
        """Whether a rewrite needs a person's eye. A fault that is live already is no reason."""
        return any(not flag.inherited for flag in self.flags(text, product))

    def _promotion(self, text: str, product: Product) -> list[str]:
        if self.headlines:  # an ad may make any offer that its own data supports
            return []
        clues = Clues.read(replace(product, title=text))
        phrases = [clues.title.text(*span) for span in clues.filler]
        return phrases + [offer for offer in _OFFER.findall(text) if not any(offer in phrase for phrase in phrases)]

    def _invented(self, text: str, product: Product) -> str:
        if self.headlines:
            cells = {name: cell for name, cell in product.attributes.items() if name not in self.title_columns}
            return listing(unsupported_claims(text, replace(product, attributes=cells)))
        if set(text.split()) <= set(product.title.split()):
            return ""
        unknown = {term: word for term, word in _terms(text).items() if term not in _JOINING}
        for evidence in self._evidence(product):
            known = _terms(evidence)
            # A script without spaces gives whole phrases as terms, so those are looked for inside the text.
            unknown = {
                term: word for term, word in unknown.items() if term not in known and not _is_within(word, evidence)
            }
            if not unknown:
                return ""
        return listing(list(unknown.values()))

    def _evidence(self, product: Product) -> Iterator[str]:
        yield from (product.title, product.brand, product.category)
        for name, value in product.attributes.items():
            if name not in self.title_columns and not _NOT_EVIDENCE.search(name):
                yield f"{name} {value}" if name.isalpha() else value
        yield product.description


def _terms(text: str) -> dict[str, str]:
    """Words and numbers as they are compared, each with its spelling in the text."""
    return {stem(key(word)) if word.isalpha() else _THOUSANDS.sub("", word): word for word in _TERM.findall(text)}


def _is_within(word: str, text: str) -> bool:
    return unicodedata.category(word[0]) == "Lo" and word in text


def _names(text: str, brand: str) -> bool:
    return bool(brand) and find_brand(Title.split(text), brand) is not None


def _shouts(text: str, brand: str) -> bool:
    """Short words in capitals are abbreviations, and a brand may spell itself as it likes."""
    words = [word for word in _LONG_WORD.findall(text) if word.casefold() not in brand.casefold().split()]
    shouted = sum(map(str.isupper, words))
    return shouted > 0 if text.isupper() else shouted > 2 and 2 * shouted > len(words)
