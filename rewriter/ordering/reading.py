"""What the model read in a title, joined with what the columns and the word lists say."""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from rewriter import lexicon
from rewriter.bonds import bonds
from rewriter.chunks import Role
from rewriter.clues import Clues, is_year
from rewriter.lexicon import wordlist
from rewriter.product import Product
from rewriter.words import Span, Title

_NOT_FILLER = {"original", "genuine", "authentic", "official", "used", "refurbished", "custom", "professional"}


class Labels(NamedTuple):
    """The model's answer for each whitespace token."""

    roles: list[int]
    sure: list[float]
    """The probability of that role."""
    opens: list[float]
    """The probability that a phrase starts here."""
    heads: list[float]
    """The probability that this noun ends a name for the product."""


class Kind(NamedTuple):
    """A phrase that names the product."""

    start: int
    stop: int
    head: int
    sure: float
    in_category: bool


@dataclass(slots=True)
class Reading:
    title: Title
    roles: list[int]
    sure: list[float]
    opens: list[float]
    """One more than the words: the title's two ends are sure boundaries. Inside a bond, exactly 0."""
    brand: Span | None
    filler: list[Span]
    kinds: list[Kind]
    ends: list[int]
    """The characters up to each word, a space after each counted."""


def read(product: Product, labels: Labels) -> Reading:
    clues = Clues.read(product)
    title = clues.title
    if len(title) != title.places[-1] + 1:
        labels = Labels(*([column[place] for place in title.places] for column in labels))
    roles, sure, opens, heads = (list(column[: len(title)]) for column in labels)
    opens.append(1.0)
    for index, gap in enumerate(title.gaps):
        if gap != " ":
            opens[index] = 1.0
    for name in ("features", "types", "names"):
        for start, stop in wordlist(name).find(clues.stems):
            for index in range(start + 1, stop):
                opens[index] *= 1 if title.separated(index) else 0.1
    for (start, stop), role in [*((span, Role.FILLER) for span in clues.filler), (clues.brand or (0, 0), Role.BRAND)]:
        if role == Role.BRAND and start > 0 and roles[start] == Role.COMPLEMENT:
            continue  # "for Samsung Galaxy" names what the product fits, whatever the column says.
        if stop > start:
            roles[start:stop], sure[start:stop] = [role] * (stop - start), [1.0] * (stop - start)
            opens[start], opens[stop] = max(opens[start], 0.9), max(opens[stop], 0.9)
            heads[start:stop] = [0.0] * (stop - start)
    for index, bound in enumerate(bonds(clues)):
        if bound:
            opens[index] = 0.0
    brand = _brand(clues, roles, sure, opens)
    if brand:
        opens[brand[0] + 1 : brand[1]] = [0.0] * (brand[1] - brand[0] - 1)
    ends = [0, *accumulate(len(word) + len(gap or " ") for word, gap in zip(title.words, title.gaps, strict=True))]
    filler = _filler(title, roles, sure, opens)
    return Reading(title, roles, sure, opens, brand, filler, _kinds(clues, roles, opens, heads), ends)


def _runs(marked: list[bool]) -> list[Span]:
    runs: list[Span] = []
    for index, mark in enumerate(marked):
        if mark:
            runs.append((runs.pop()[0] if runs and runs[-1][1] == index else index, index + 1))
    return runs


def _brand(clues: Clues, roles: list[int], sure: list[float], opens: list[float]) -> Span | None:
    if clues.brand:
        return clues.brand if roles[clues.brand[0]] == Role.BRAND else None
    for start, stop in _runs([role == Role.BRAND for role in roles]):
        if all(role == Role.FILLER for role in roles[:start]) or min(sure[start:stop]) > 0.9:
            return start, stop
    return None


def _filler(title: Title, roles: list[int], sure: list[float], opens: list[float]) -> list[Span]:
    if Role.FILLER not in roles:
        return []
    marked = [
        role == Role.FILLER and chance > 0.6 and word not in _NOT_FILLER
        for role, chance, word in zip(roles, sure, title.keys, strict=True)
    ]
    return [(start, stop) for start, stop in _runs(marked) if opens[start] > 0.3 and opens[stop] > 0.3]


def _kinds(clues: Clues, roles: list[int], opens: list[float], heads: list[float]) -> list[Kind]:
    """The first phrase that is likely to name the product, and the first that the category agrees with."""
    for index in clues.in_category:
        if roles[index] in (Role.TYPE, Role.KEYWORD):
            heads[index] = heads[index] ** 0.3
    likeliest = max(heads)
    if likeliest < 0.3:
        return []
    first = next(index for index, chance in enumerate(heads) if chance >= min(0.5, likeliest))
    named = next((index for index in clues.in_category if heads[index] >= 0.5), None)
    kinds: list[Kind] = []
    for head in (first,) if named is None else (first, named):
        start, stop = head, head + 1
        while opens[start] < 0.4:
            start -= 1
        while opens[stop] < 0.4:
            stop += 1
        if kinds and kinds[0].start == start:
            kinds.pop()
        kinds.append(Kind(start, stop, head, max(heads[start:stop]), head == named))
    return kinds
