"""What is good and bad about one order of a title's words, as numbers for the scorer to weigh."""

from itertools import pairwise
from typing import NamedTuple

from rewriter.chunks import Role
from rewriter.ordering.proposals import Order, places
from rewriter.ordering.reading import Reading
from rewriter.words import EARLY, VISIBLE

_FAIRLY_EARLY = 54
_NAMES_PRODUCT = (Role.TYPE, Role.KEYWORD)
# How odd the first of two neighbours sounds once the second has gone ahead without it.
_STRANDED: dict[tuple[int, int], float] = {
    (Role.DESCRIPTION, Role.TYPE): 1.0,
    (Role.DESCRIPTION, Role.DESCRIPTION): 0.8,
    (Role.DESCRIPTION, Role.ATTRIBUTE): 0.4,
    (Role.AUDIENCE, Role.TYPE): 1.0,
    (Role.KEYWORD, Role.TYPE): 0.8,
    (Role.TYPE, Role.TYPE): 1.0,
}


class Features(NamedTuple):
    type_early: float
    """The product type ends by character 35."""
    type_depth: float
    """How far in it ends, in hundreds of characters. Nothing is gained before the 32nd."""
    figures_overtaken: float
    """Sizes and other figures that the type has overtaken, up to three. Raters like this best."""
    category_early: float
    """The noun that the category names ends by character 35."""
    brand_first: float
    type_before_brand: float
    filler_in_view: float
    attributes_in_view: float
    """Up to four."""
    attributes_early: float
    """Those ahead of the first repeated name for the product, up to three."""
    changed: float
    needless: float
    """Phrases move in a title so short that an ad shows all of it."""
    slight: float
    """The type moves though it was fairly early, which raters dislike as often as they like."""
    cuts: float
    doubtful_cuts: float
    """The chances, summed, that a cut falls inside a phrase."""
    name_parted: float
    """A model name is cut off from its brand or from the rest of itself."""
    stranded: float
    """A describing word loses its noun."""
    displaced: float
    """Describing words and audiences that the type has overtaken."""
    orphaned: float
    """A "for ..." or "with ..." phrase is parted from what it follows."""
    ragged_start: float
    """The title now opens in lower case, or with "for ..." or "with ..."."""
    run_on: float
    """New neighbours that would be read as one phrase, or that say the same twice."""


def features(reading: Reading, order: Order) -> Features:
    title, roles, ends = reading.title, reading.roles, reading.ends
    place = places(reading, order)
    type_at = head = 0
    early = depth = category_early = displaced = figures = named = slight = 0.0
    if reading.kinds:
        type_at, kind = min((place[kind.head] + len(title.words[kind.head]), kind) for kind in reading.kinds)
        sure, head = reading.kinds[0].sure, kind.head
        early, depth = sure * _earliness(type_at), sure * min(max(type_at, 32), 78) / 100
        if (last := reading.kinds[-1]).in_category:
            category_early = place[last.head] + len(title.words[last.head]) <= EARLY
        behind = [index for index in range(kind.start) if place[index] > type_at]
        overtaken = [roles[index] for index in behind]
        figures = sum(roles[index] == Role.ATTRIBUTE and title.keys[index][0].isdigit() for index in behind)
        named = Role.NAME in overtaken
        content = [index for index in range(reading.kinds[0].head + 1) if roles[index] != Role.FILLER]
        was_near = sum(ends[index + 1] - ends[index] for index in content) <= _FAIRLY_EARLY
        slight = was_near and any(role not in (Role.FILLER, Role.BRAND) for role in overtaken)
        displaced = overtaken.count(Role.DESCRIPTION) + 5 * overtaken.count(Role.AUDIENCE)
    brand_at = place[reading.brand[0]] if reading.brand else -1
    shown = sum(place[start] + ends[stop] - ends[start] <= VISIBLE + 1 for start, stop in reading.attributes)

    # Lifting filler out parts nothing, and a separator marks a place where the seller had already stopped.
    cuts = [cut for cut, _ in order if cut and Role.FILLER not in roles[cut - 1 : cut + 1]]
    rough = [cut for cut in cuts if not title.separated(cut)]
    parted = sum(roles[cut] == Role.NAME and roles[cut - 1] in (Role.BRAND, Role.NAME) for cut in rough)
    opener = next((index for index, role in enumerate(roles) if role != Role.FILLER), 0)
    names = [index for index, role in enumerate(roles) if role == Role.BRAND or (role == Role.NAME and index == opener)]
    name_overtaken = brand_at < 0 and any(index < head and place[index] > type_at for index in names)
    first = order[0][0]
    lowered = title.words[first].islower() and not title.words[0].islower()
    return Features(
        type_early=early,
        type_depth=depth,
        figures_overtaken=min(figures, 3),
        category_early=category_early,
        brand_first=brand_at == 0,
        type_before_brand=0 < type_at <= brand_at,
        filler_in_view=_filler_in_view(reading, place, type_at),
        attributes_in_view=min(shown, 4),
        attributes_early=_attributes_early(reading, place, type_at),
        changed=len(order) > 1,
        needless=bool(cuts) and ends[-1] <= VISIBLE - 5,
        slight=slight,
        cuts=len(cuts),
        doubtful_cuts=sum(1 - reading.opens[cut] for cut, _ in order),
        name_parted=parted + 1.3 * name_overtaken + 0.4 * named,
        stranded=_stranded(reading, order, [cut for cut in rough if place[cut - 1] > type_at]),
        displaced=displaced,
        orphaned=sum(1 if title.keys[cut] == "for" else 0.5 for cut in rough if roles[cut] == Role.COMPLEMENT),
        ragged_start=first > 0 and (lowered or roles[first] == Role.COMPLEMENT),
        run_on=_run_on(reading, order),
    )


def _earliness(character: int) -> float:
    return 1.0 if character <= EARLY else max(0.0, 0.7 - (character - EARLY) / 30)


def _attributes_early(reading: Reading, place: list[int], type_at: int) -> int:
    repeats = (at for at, role in zip(place, reading.roles, strict=True) if at > type_at and role in _NAMES_PRODUCT)
    first_repeat = min(repeats, default=reading.ends[-1])
    return min(3, sum(place[start] < first_repeat for start, _ in reading.attributes))


def _filler_in_view(reading: Reading, place: list[int], type_at: int) -> float:
    """By the worst of it: ahead of the type, else within view, else anywhere but at the end."""
    content = reading.ends[-1] - sum(reading.ends[stop] - reading.ends[start] for start, stop in reading.filler)
    worst = 0.0
    for start, stop in reading.filler:
        if place[start] < content:
            weight = 1 if place[start] <= type_at else 0.5 if place[start] < VISIBLE else 0.2
            worst = max(worst, weight * min(reading.sure[start:stop]))
    return worst


def _stranded(reading: Reading, order: Order, cuts: list[int]) -> float:
    """A stranded word jars at the end of a clause, and hardly shows ahead of a pile of other keywords."""
    roles, title = reading.roles, reading.title
    total = 0.0
    for (_, stop), (start, end) in pairwise([*order, (0, 0)]):
        if stop in cuts:
            piled = end - start >= 3 and roles[start] != Role.COMPLEMENT and title.words[start][0] not in "(["
            piled = piled and not any(map(title.separated, range(start, start + 3)))
            total += _STRANDED.get((roles[stop - 1], roles[stop]), 0) * (0.35 if piled else 1)
    return total


def _run_on(reading: Reading, order: Order) -> float:
    roles, title = reading.roles, reading.title
    total = 0.0
    for (_, stop), (start, _) in pairwise(order):
        if roles[start] != Role.FILLER and not title.separated(start):
            left, right = title.keys[stop - 1], title.keys[start]
            total += left == right or (left[-1].isdigit() and right.isdigit())
            total += 0.5 * (roles[stop - 1] == Role.COMPLEMENT)
    return total
