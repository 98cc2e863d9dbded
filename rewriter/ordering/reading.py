"""What the model read in a title, joined with what the columns and the word lists say."""

import re
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from rewriter.bonds import bonds
from rewriter.chunks import Role
from rewriter.clues import Clues
from rewriter.lexicon import wordlist
from rewriter.product import Product
from rewriter.words import EARLY, Span, Title

BOUNDARY = 0.4
"""A title may be cut where a phrase is at least this likely to start."""

_MODEL_CODE = re.compile(r"(?!uv)[a-z]+-?\d[\w-]*")
_HOLD_ATTRIBUTES = (Role.TYPE, Role.COMPLEMENT)
# These sound like sales talk, but a buyer filters by them.
_NOT_FILLER = {"used", "refurbished", "oem", "edition"}


class Labels(NamedTuple):
    """The model's answer for each whitespace token."""

    roles: list[int]
    sure: list[float]
    """The probability of that role."""
    opens: list[float]
    """The probability that a phrase starts here."""
    heads: list[float]
    """The probability that this noun ends a name for the product."""
    core: list[float]
    """The probability that a shopper has to see this word in the ad."""

    def at(self, places: list[int]) -> "Labels":
        pick = itemgetter(*places)  # There are two places at least.
        return Labels._make(list(pick(column)) for column in self)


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
    ends: list[int]
    """One more than the words: the characters before each, counting a space after every word."""
    brand: Span | None
    filler: list[Span]
    kinds: list[Kind]
    attributes: list[Span]
    """The phrases that are surely one whole attribute each."""


def read(product: Product, labels: Labels) -> Reading:
    clues = Clues.read(product)
    title = clues.title
    labels = labels.at(title.places)
    roles, sure, opens, *_ = labels
    opens.append(1.0)
    _overrule(clues, labels)
    if brand := _brand(clues, labels):
        opens[brand[0] + 1 : brand[1]] = [0.0] * (brand[1] - brand[0] - 1)
        if brand[1] < len(title) and _MODEL_CODE.fullmatch(title.keys[brand[1]]):
            roles[brand[1]] = Role.NAME
    ends = [0, *accumulate(len(word) + len(gap or " ") for word, gap in zip(title.words, title.gaps, strict=True))]
    filler = _filler(clues, labels)
    return Reading(title, roles, sure, opens, ends, brand, filler, _kinds(clues, labels, ends), _attributes(labels))


def _overrule(clues: Clues, labels: Labels) -> None:
    """Where the columns, the lists or a bond know better, they replace the model's answer."""
    roles, sure, opens, heads, _ = labels
    for name in ("features", "types", "names"):
        for start, stop in wordlist(name).find(clues.stems):
            for index in range(start + 1, stop):
                opens[index] *= 0.1
    for index, gap in enumerate(clues.title.gaps):
        if gap != " ":
            opens[index] = 1.0
    known = [(span, Role.FILLER) for span in clues.filler]
    # "Leather" stays part of "Leather Jacket", though a column has it too.
    known += [(span, Role.ATTRIBUTE) for span in clues.attributes if roles[span[1] - 1] not in _HOLD_ATTRIBUTES]
    # "for Samsung Galaxy" names what the product fits, whatever the brand column says.
    if clues.brand and (clues.brand[0] == 0 or roles[clues.brand[0]] != Role.COMPLEMENT):
        known.append((clues.brand, Role.BRAND))
    for (start, stop), role in known:
        for index in range(start, stop):
            roles[index], sure[index], heads[index] = role, 1.0, 0.0
        opens[start], opens[stop] = max(opens[start], 0.9), max(opens[stop], 0.9)
    for index, bound in enumerate(bonds(clues)):
        if bound:
            opens[index] = 0.0
    for index in clues.in_category:
        if roles[index] in (Role.TYPE, Role.KEYWORD):
            heads[index] **= 0.3


def _runs(marked: list[bool]) -> list[Span]:
    runs: list[Span] = []
    for index, mark in enumerate(marked):
        if mark:
            runs.append((runs.pop()[0] if runs and runs[-1][1] == index else index, index + 1))
    return runs


def _brand(clues: Clues, labels: Labels) -> Span | None:
    roles = labels.roles
    if clues.brand:
        return clues.brand if roles[clues.brand[0]] == Role.BRAND else None
    for start, stop in _runs([role == Role.BRAND for role in roles]) if Role.BRAND in roles else ():
        # Away from the start, a brand has to be sure or have a model name. Amid the details, it is a part's.
        named = roles[stop : stop + 1] == [Role.NAME]
        late = max(labels.heads[:start], default=0) >= 0.5 and stop < len(roles)
        if set(roles[:start]) <= {Role.FILLER} or (
            not late and min(labels.sure[start:stop]) > (0.6 if named else 0.95)
        ):
            return start, stop
    return None


def _filler(clues: Clues, labels: Labels) -> list[Span]:
    """Sellers put filler at the edges, so one that no list knows has to be surer in the middle of a title."""
    roles, sure, opens, *_ = labels
    if Role.FILLER not in roles:
        return []
    keys = clues.title.keys
    marked = [role == Role.FILLER and sure[at] > 0.5 and keys[at] not in _NOT_FILLER for at, role in enumerate(roles)]
    for start, stop in wordlist("names").find(clues.stems):
        if sure[start] < 1:
            marked[start:stop] = [False] * (stop - start)
    return [
        (start, stop)
        for start, stop in _runs(marked)
        if min(opens[start], opens[stop]) >= 0.25
        and max(sure[start:stop]) > (0.6 if start == 0 or stop == len(roles) else 0.8)
    ]


def _kinds(clues: Clues, labels: Labels, ends: list[int]) -> list[Kind]:
    """The first phrase that is likely to name the product, and the first that the category agrees with."""
    roles, _, opens, heads, _ = labels
    if (likeliest := max(heads)) < 0.3:
        return []
    first = next(index for index, chance in enumerate(heads) if chance >= min(0.5, likeliest))
    named = next((index for index in clues.in_category if heads[index] >= 0.5), None)
    kinds: list[Kind] = []
    for head in (first,) if named is None else (first, named):
        start, stop = head, head + 1
        while opens[start] < BOUNDARY:
            start -= 1
        while opens[stop] < BOUNDARY:
            stop += 1
        if kinds and kinds[0].start == start:
            kinds.pop()
        # An earlier noun that might be the product makes this one less sure: it may be only an accessory.
        rival = max(heads[:start], default=0) if head == first else 0
        if _follows_another_product(clues, start):
            rival = max(rival, 0.95)
        kinds.append(Kind(start, stop, head, max(heads[start:stop]) * (1 - rival), head == named))
    # A sure name gives way to a synonym only if it comes late, and never to a bare noun such as "Swimwear".
    depth = sum(ends[index + 1] - ends[index] for index in range(first + 1) if roles[index] != Role.FILLER)
    bare = kinds[-1].stop - kinds[-1].start < min(2, kinds[0].stop - kinds[0].start)
    return kinds[:1] if kinds[0].sure > 0.8 and (depth <= EARLY + 25 or bare) else kinds


def _follows_another_product(clues: Clues, start: int) -> bool:
    """As the tablet does in "Glove for Artists and Any Drawing Tablet"."""
    keys = clues.title.keys[:start]
    preposition = next((index for index, word in enumerate(keys) if word in ("for", "with")), 0)
    return preposition > 0 and wordlist("types").ending_at(clues.stems, preposition - 1) > 0


def _attributes(labels: Labels) -> list[Span]:
    roles, sure, opens, *_ = labels
    found = []
    start = 0
    for stop in range(1, len(opens)):
        if opens[stop] >= 0.8:
            if roles[start] == Role.ATTRIBUTE == roles[stop - 1] and min(sure[start:stop]) > 0.8:
                found.append((start, stop))
            start = stop
    return found
