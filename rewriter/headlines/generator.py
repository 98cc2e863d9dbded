"""What all headline generators share: the guard has the last word, and every ad gets a stated outcome."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice
from typing import Self

from rewriter.errors import RewriterError
from rewriter.generator import Generator
from rewriter.headlines.ad import Ad
from rewriter.headlines.claims import Evidence
from rewriter.headlines.english import is_content, root
from rewriter.headlines.text import HEADLINE_LIMIT, MOST_HEADLINES, is_word, tokens
from rewriter.product import Product, Rewrite


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    origin: str
    """Where it came from, for the user."""


class HeadlineGenerator(Generator):
    count = 1
    """The most headlines for one ad. All but the first are the rewrite's runners-up."""
    seen: frozenset[str] = frozenset()
    """The fingerprints of the ads that it was trained on."""

    def giving(self, count: int) -> Self:
        """The same generator, writing up to `count` distinct headlines for each ad."""
        if not 1 <= count <= MOST_HEADLINES:
            raise RewriterError(f"An ad takes from 1 to {MOST_HEADLINES} headlines.")
        other = copy(self)
        other.count = count
        return other

    def perplexity(self, products: Sequence[Product]) -> float | None:
        """Of these ads' own headlines, for each of the model's tokens. None where there is no model."""
        return None

    @abstractmethod
    def _drafts(self, ads: list[tuple[Ad, Evidence]]) -> Iterable[Iterable[Draft]]:
        """Each ad's candidates, best first. They are read only until enough have passed the guard."""

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        ads = [Ad.read(product) for product in products]
        usable = [(ad, Evidence(ad)) for ad in ads if ad.passages]
        passed = (_guarded(drafts, ad[1]) for ad, drafts in zip(usable, self._drafts(usable), strict=True))
        rewrites = []
        for product, ad in zip(products, ads, strict=True):
            if not ad.passages:
                texts, reason = [], "No description, keywords or landing page to write from"
            elif drafts := list(islice(next(passed), self.count)):
                texts, reason = [draft.text for draft in drafts], drafts[0].origin
            else:
                texts, reason = [], f"No phrase of the ad stands by itself in {HEADLINE_LIMIT} characters"
            first, *others = texts or [product.title]
            notes = [reason, ad.page_fault and f"The landing page was not read: {ad.page_fault}", ad.flag]
            rewrites.append(Rewrite(first, None, ". ".join(filter(None, notes)), tuple(others)))
        return rewrites


def _guarded(drafts: Iterable[Draft], evidence: Evidence) -> Iterator[Draft]:
    """Those that pass and have a word, beyond plurals and grammar, that each earlier one lacks."""
    given: list[frozenset[str]] = []
    for draft in drafts:
        gist = frozenset(root(word) for word in tokens(draft.text.lower()) if is_word(word) and is_content(word))
        if not any(gist <= earlier for earlier in given) and evidence.passes(draft.text):
            given.append(gist)
            yield draft
