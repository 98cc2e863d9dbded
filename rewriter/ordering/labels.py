"""What the model says of each word, corrected by the columns and the word lists."""

import re
from operator import itemgetter
from typing import NamedTuple

from rewriter.bonds import bonds
from rewriter.chunks import Role
from rewriter.clues import Clues, is_year
from rewriter.lexicon import wordlist
from rewriter.words import Span, merged

HEAD = 0.5
"""A noun names the product if it is at least this likely to."""

_BY_CATEGORY_ALONE = 0.7
_MODEL_CODE = re.compile(r"(?!uv)[a-z]+-?\d[\w-]*")
_HOLD_ATTRIBUTES = (Role.TYPE, Role.COMPLEMENT)
# These sound like sales talk, but a buyer filters by them.
_NOT_FILLER = {"used", "refurbished", "oem", "edition"}
_END_A_BRAND = {"brand", "store", "shop"}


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


def corrected(clues: Clues, labels: Labels) -> Labels:
    """For each word, not token, with the columns, the lists or a bond in the model's place where they know better.

    `opens` gains an entry for the title's end. It is 1 at both ends, and exactly 0 inside a bond.
    """
    roles, sure, opens, heads, core = labels = labels.at(clues.title.places)
    opens.append(1.0)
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
            roles[index], sure[index], heads[index], core[index] = role, 1.0, 0.0, float(role != Role.FILLER)
        opens[start], opens[stop] = max(opens[start], 0.9), max(opens[stop], 0.9)
    for index, (word, bound) in enumerate(zip(clues.title.keys, bonds(clues), strict=True)):
        if bound:
            opens[index] = 0.0
        if index and roles[index - 1] == Role.BRAND != roles[index] and sure[index] < 1:
            if word in _END_A_BRAND:
                roles[index], opens[index] = Role.NAME, 0.0
            elif _MODEL_CODE.fullmatch(word):
                roles[index] = Role.NAME
    for index in clues.in_category:
        if roles[index] in (Role.TYPE, Role.KEYWORD):
            heads[index] **= 0.5
    # Where the model sees no product at all, the category's word for it will do.
    if max(heads) < HEAD and clues.in_category and (kind := clues.product_type()) and kind[1] - 1 in clues.in_category:
        heads[kind[1] - 1] = _BY_CATEGORY_ALONE
    return labels


def brand_span(clues: Clues, labels: Labels) -> Span | None:
    roles = labels.roles
    if clues.brand:
        return clues.brand if roles[clues.brand[0]] == Role.BRAND else None
    for start, stop in _runs([role == Role.BRAND for role in roles]) if Role.BRAND in roles else ():
        # Away from the start, a brand has to be sure or have a model name. Amid the details, it is a part's.
        named = roles[stop : stop + 1] == [Role.NAME]
        late = max(labels.heads[:start], default=0) >= HEAD and stop < len(roles)
        if set(roles[:start]) <= {Role.FILLER} or (
            not late and min(labels.sure[start:stop]) > (0.6 if named else 0.95)
        ):
            return start, stop
    return None


def filler_spans(clues: Clues, labels: Labels) -> list[Span]:
    """Filler that no list knows has to be surer as a title's first word, where a strange word is often the brand."""
    roles, sure, opens, *_ = labels
    if Role.FILLER not in roles:
        return []
    keys = clues.title.keys
    marked = [
        role == Role.FILLER and (chance == 1 or (chance > 0.45 and word not in _NOT_FILLER and not _is_code(word)))
        for role, chance, word in zip(roles, sure, keys, strict=True)
    ]
    marked[0] = marked[0] and (sure[0] > 0.88 or is_year(keys[0]))
    for index, word in enumerate(keys):
        if not any(map(str.isalnum, word)) and opens[index] * opens[index + 1] == 0:
            marked[index] = marked[index - 1] if opens[index] == 0 else marked[index + 1]  # An ornament of it.
    for start, stop in wordlist("names").find(clues.stems):
        if sure[start] < 1:
            marked[start:stop] = [False] * (stop - start)
    return [
        (start, stop)
        for start, stop in _runs(marked)
        if min(opens[start], opens[stop]) >= 0.25 and (max(sure[start:stop]) > 0.65 or is_year(keys[start]))
    ]


def _is_code(word: str) -> bool:
    return any(map(str.isdigit, word)) and not is_year(word[:4]) and not word.endswith("%")


def _runs(marked: list[bool]) -> list[Span]:
    return merged([(index, index + 1) for index, mark in enumerate(marked) if mark])
