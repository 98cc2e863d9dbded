"""The phrase chunker: splits a title into phrases and says what each is, from columns and word lists alone."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from rewriter import lexicon
from rewriter.bonds import bonds, is_measure, is_number
from rewriter.clues import Clues
from rewriter.lexicon import wordlist
from rewriter.words import Span


class Role(IntEnum):
    """What a phrase is. Trained weights depend on these numbers."""

    BRAND = 0
    NAME = 1
    """A model, series or other proper name: "Trailhead X2"."""
    AUDIENCE = 2
    TYPE = 3
    ATTRIBUTE = 4
    """A fact that can stand alone: a size, colour, material or feature."""
    DESCRIPTION = 5
    """A word that wants a noun after it: "Portable", "Outdoor"."""
    COMPLEMENT = 6
    """A phrase such as "for iPhone 13" or "with Lid"."""
    KEYWORD = 7
    """Another name for the product, there to catch searches."""
    FILLER = 8


@dataclass(frozen=True, slots=True)
class Chunk:
    start: int
    stop: int
    role: Role

    @property
    def span(self) -> Span:
        return self.start, self.stop


def chunk(clues: Clues) -> list[Chunk]:
    """Every word lands in one chunk, and no chunk ends inside a bond."""
    title = clues.title
    roles, starts = _mark(clues)
    bound = bonds(clues)
    cuts = [
        index
        for index in range(1, len(title))
        if not bound[index]
        and (index in starts or roles[index] != roles[index - 1] or index in title.breaks or _bracket(clues, index))
    ]
    spans = pairwise([0, *cuts, len(title)]) if title.words else ()
    return [Chunk(start, stop, _role(roles[start:stop])) for start, stop in spans]


def _bracket(clues: Clues, index: int) -> bool:
    return clues.title.words[index][0] in "([" or clues.title.words[index - 1][-1] in ")]"


def _role(roles: list[Role]) -> Role:
    """The role of words that a bond holds together."""
    if roles[0] == Role.COMPLEMENT:
        return Role.COMPLEMENT
    known = min((role for role in roles if role != Role.FILLER), default=Role.FILLER)
    return Role.TYPE if Role.TYPE in roles else known


def _mark(clues: Clues) -> tuple[list[Role], set[int]]:
    """Each word's role, and the words that open a phrase. Later marks overrule earlier ones."""
    title, keys = clues.title, clues.title.keys
    roles = [_word_role(word) for word in keys]
    starts = {index for index, role in enumerate(roles) if role == Role.ATTRIBUTE}

    def mark(span: Span, role: Role) -> None:
        roles[span[0] : span[1]] = [role] * (span[1] - span[0])
        starts.difference_update(range(*span))
        starts.update(span)

    for start, stop in wordlist("types").find(clues.stems):
        mark((_modifier(clues, roles, start, stop), stop), Role.KEYWORD)
    for span in (*wordlist("features").find(clues.stems), *clues.attributes):
        mark(span, Role.ATTRIBUTE)
    kind = clues.product_type()
    for start, word in enumerate(keys):
        if (
            word in lexicon.PREPOSITIONS
            and start + 1 < len(keys)
            and (start in starts or roles[start] > Role.ATTRIBUTE)
        ):
            stop = start + 2
            while stop < min(len(keys), start + 4) and stop not in title.breaks and not _bracket(clues, stop):
                # A product noun ends the phrase, unless it describes a plural: "for Tea Lovers".
                ended = roles[stop - 1] == Role.KEYWORD != roles[stop] and not keys[stop].endswith("s")
                if ended or keys[stop] in lexicon.PREPOSITIONS or (stop in starts and roles[stop] == Role.ATTRIBUTE):
                    break
                stop += 1
            mark((start, stop), Role.COMPLEMENT)
    if kind:
        mark((_modifier(clues, roles, *kind), kind[1]), Role.TYPE)
    for span in clues.filler:
        mark(span, Role.FILLER)
    if clues.brand:
        mark(clues.brand, Role.BRAND)
    return roles, starts


def _modifier(clues: Clues, roles: list[Role], start: int, stop: int) -> int:
    """Where a product's phrase starts: a bare noun takes the plain word before it, as in "Hiking Backpack"."""
    takes = stop - start == 1 and start > 0 and start not in clues.title.breaks and not _bracket(clues, start)
    return start - 1 if takes and roles[start - 1] in (Role.DESCRIPTION, Role.KEYWORD) else start


def _word_role(word: str) -> Role:
    if word in lexicon.AUDIENCES:
        return Role.AUDIENCE
    if word in lexicon.COLOURS or word in lexicon.MATERIALS:
        return Role.ATTRIBUTE
    if word.isalpha():
        return Role.DESCRIPTION
    if is_number(word) or is_measure(word):
        return Role.ATTRIBUTE
    return Role.NAME if any(map(str.isdigit, word)) else Role.DESCRIPTION
