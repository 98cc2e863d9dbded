"""One training example for the pointer model, and the weak labels that a real title can give."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from rewriter import lexicon
from rewriter.bonds import bonds
from rewriter.chunks import Role
from rewriter.clues import Clues
from rewriter.lexicon import wordlist
from rewriter.product import Product
from rewriter.shuffles import pick_level, shuffle

ANY_ROLE = (1 << len(Role)) - 1
UNKNOWN = -1


class Label(NamedTuple):
    """What is known of one whitespace token."""

    roles: int = ANY_ROLE
    """One bit for each role that it may have."""
    opens: int = UNKNOWN
    """Whether a phrase starts with it."""
    head: int = UNKNOWN
    """Whether it is the noun that ends a name for the product."""
    core: int = UNKNOWN
    """Whether a shopper has to see it in the ad."""


@dataclass(frozen=True, slots=True)
class Example:
    tokens: list[str]
    labels: list[Label]
    order: list[int] | None = None
    """The tokens' indexes in the order to recover. None when the example teaches only labels."""


def recovery_example(product: Product, kind: str, random: Random) -> Example:
    """A shuffled title, its way back, and those of its labels that the shuffle leaves true."""
    level = pick_level(random) if kind == "multi" else kind
    tokens, moved = product.title.split(), shuffle(product, level, random)
    labels = weak_labels(product)
    shown = [
        labels[old] if old == before + 1 else labels[old]._replace(opens=UNKNOWN)
        for before, old in zip([-1, *moved], moved, strict=False)
    ]
    order = sorted(range(len(moved)), key=moved.__getitem__)
    return Example(
        [tokens[old] for old in moved], [Label()] * len(moved) if level in ("token", "random") else shown, order
    )


def weak_labels(product: Product) -> list[Label]:
    """Only what the columns and the word lists are fairly sure of; the model fills in the rest."""
    clues = Clues.read(product)
    title = clues.title
    roles = [ANY_ROLE] * len(title)
    opens = [0 if bound else UNKNOWN for bound in bonds(clues)] + [UNKNOWN]
    heads = [UNKNOWN] * len(title)
    for start, stop in wordlist("features").find(clues.stems):
        opens[start + 1 : stop] = [0] * (stop - start - 1)
    kind = clues.product_type()
    # The category and the list of types have to agree.
    if kind and kind[1] - 1 in clues.in_category and wordlist("types").ending_at(clues.stems, kind[1] - 1):
        start, stop = kind
        for index, word in enumerate(title.keys):
            if not word.replace("-", "").isalpha() or word in lexicon.COLOURS or word in lexicon.AUDIENCES:
                heads[index] = 0
        roles[start:stop] = [1 << Role.TYPE] * (stop - start)
        opens[start + 1 : stop] = [0] * (stop - start - 1)
        heads[stop - 1] = 1
    for start, stop in clues.filler:
        roles[start:stop] = [1 << Role.FILLER] * (stop - start)
    if clues.brand:
        start, stop = clues.brand
        roles = [mask & ~(1 << Role.BRAND) for mask in roles]
        fitted = start > 0 and title.keys[start - 1] in lexicon.PREPOSITIONS
        roles[start:stop] = [1 << Role.BRAND | fitted << Role.COMPLEMENT] * (stop - start)
        heads[start:stop] = [0] * (stop - start)
        opens[stop] = UNKNOWN if fitted else 1
    labels = [Label()] * len(product.title.split())
    for place, *label in zip(title.places, roles, opens, heads, strict=False):
        labels[place] = Label(*label)
    return labels
