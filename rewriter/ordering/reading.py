"""A labelled title as phrases that can move, among them its names for the product."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from rewriter.chunks import Role
from rewriter.clues import Clues
from rewriter.lexicon import AUDIENCES, PREPOSITIONS, wordlist
from rewriter.ordering.labels import HEAD, Labels, brand_span, corrected, filler_spans
from rewriter.product import Product
from rewriter.words import Span, Title, stem

_BOUNDARY = 0.7
"""A title may be cut where a phrase is at least this likely to start. Beside the brand, less will do."""
_BRAND_BOUNDARY = 0.4
_LATER = 0.85
"""How each further name for the product counts beside the one before it."""
_AUDIENCES = frozenset(map(stem, AUDIENCES))


class Phrase(NamedTuple):
    start: int
    stop: int
    role: int
    core: float
    """The probability that a shopper has to see it. A fact that only repeats an earlier one has 0."""
    size: int
    """In characters, with the gap before it."""


class Kind(NamedTuple):
    """A phrase that names the product."""

    phrase: int
    head: int
    """The word that is its noun."""
    sure: float
    in_category: bool


@dataclass(slots=True)
class Reading:
    title: Title
    stems: list[str]
    labels: Labels
    ends: list[int]
    """One more than the words: the characters before each. A word counts with the gap before it, or else 1."""
    brand: Span | None
    filler: list[Span]
    phrases: list[Phrase]
    kinds: list[Kind]
    """The best name for the product first."""
    prose: float
    """1 for a title that names its product once and reads as a sentence, down to 0 for a pile of keywords."""


def read(product: Product, labels: Labels) -> Reading:
    clues = Clues.read(product)
    title, labels = clues.title, corrected(clues, labels)
    if brand := brand_span(clues, labels):
        labels.opens[brand[0] + 1 : brand[1]] = [0.0] * (brand[1] - brand[0] - 1)
    filler = filler_spans(clues, labels)
    ends = [0, *accumulate(len(word) + len(gap or " ") for word, gap in zip(title.words, title.gaps, strict=True))]
    phrases = _phrases(clues, labels, ends, brand, filler)
    nouns = sum(phrase.role in (Role.TYPE, Role.KEYWORD) for phrase in phrases)
    prose = min(max((4 - nouns) / 3, 0), 1)
    return Reading(title, clues.stems, labels, ends, brand, filler, phrases, _kinds(clues, labels, phrases), prose)


def _phrases(clues: Clues, labels: Labels, ends: list[int], brand: Span | None, filler: list[Span]) -> list[Phrase]:
    roles, _, opens, heads, core = labels
    cuts = {index for index, chance in enumerate(opens) if chance >= _BOUNDARY and not _reads_on(clues, labels, index)}
    cuts.update(*filler, (index for index in brand or () if opens[index] >= _BRAND_BOUNDARY))
    phrases = []
    said = set(PREPOSITIONS)
    for start, stop in pairwise(sorted(cuts)):
        role = roles[stop - 1]
        if filler and any(first <= start < last for first, last in filler):
            role = Role.FILLER
        elif roles[start] == Role.COMPLEMENT or clues.title.keys[start] in ("for", "with"):
            role = Role.COMPLEMENT
        elif max(heads[start:stop]) >= HEAD:
            role = Role.TYPE
        elif brand and start == brand[0]:
            role = Role.BRAND
        elif role in (Role.BRAND, Role.TYPE, Role.FILLER):
            role = Role.NAME if role == Role.BRAND else Role.DESCRIPTION  # It was too doubtful to act on.
        stems = clues.stems[start:stop]
        repeats = said.issuperset(stems) or (role == Role.AUDIENCE and not said.isdisjoint(_AUDIENCES))
        said.update(stems)
        needed = 0.0 if repeats and role != Role.TYPE else sum(core[start:stop]) / len(stems)
        phrases.append(Phrase(start, stop, role, needed, ends[stop] - ends[start]))
    return phrases


def _reads_on(clues: Clues, labels: Labels, index: int) -> bool:
    """Whether the two phrases that meet here are safer moved as one."""
    roles, _, opens, *_ = labels
    if not 0 < index < len(roles):
        return False
    before, role, keys = roles[index - 1], roles[index], clues.title.keys
    if before == role == Role.COMPLEMENT:
        return keys[index] not in PREPOSITIONS  # for Elbows, Knees and Neck
    if index in clues.title.breaks:
        return False
    if role == Role.TYPE and opens[index + 1] >= _BOUNDARY:
        # A lone noun needs the word that leads to it: Motocross Jersey, Video Doorbell Camera.
        compound = before == Role.TYPE and not keys[index - 1].endswith("s") and opens[index] < 0.98
        return compound or before in (Role.DESCRIPTION, Role.KEYWORD)
    return before == role == Role.NAME


def _kinds(clues: Clues, labels: Labels, phrases: list[Phrase]) -> list[Kind]:
    """The best name for the product, the first, and the best that the category agrees with."""
    ranked: list[tuple[float, Kind]] = []
    for number, (start, stop, role, core, _) in enumerate(phrases):
        if role == Role.TYPE:
            named = [index for index in clues.in_category if start <= index < stop]
            head = max(named or range(start, stop), key=labels.heads.__getitem__)
            sure = max(labels.heads[start:stop]) * (0.1 if _follows_another_product(clues, start) else 1)
            ranked.append((sure * (0.3 + core) * _LATER ** len(ranked), Kind(number, head, sure, bool(named))))
    best = [kind for _, kind in sorted(ranked, key=itemgetter(0), reverse=True)]
    first = [kind for _, kind in ranked[:1]]
    return list(dict.fromkeys(best[:1] + first + [kind for kind in best if kind.in_category][:1]))


def _follows_another_product(clues: Clues, start: int) -> bool:
    """As the tablet does in "Glove for Artists and Any Drawing Tablet"."""
    keys = clues.title.keys[:start]
    preposition = next((index for index, word in enumerate(keys) if word in ("for", "with")), 0)
    return preposition > 0 and wordlist("types").ending_at(clues.stems, preposition - 1) > 0
