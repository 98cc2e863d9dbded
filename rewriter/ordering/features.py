"""What is good and bad about one order of a title's words, as numbers for the scorer to weigh."""

from itertools import pairwise
from typing import NamedTuple

from rewriter.chunks import Role
from rewriter.ordering.proposals import Order
from rewriter.ordering.reading import Reading
from rewriter.words import EARLY, VISIBLE


class Features(NamedTuple):
    type_early: float
    """The product type ends by character 35."""
    type_depth: float
    """How far in it ends, in hundreds of characters."""
    category_early: float
    """The noun that the category names ends by character 35."""
    brand_first: float
    type_before_brand: float
    filler_in_view: float
    attributes_in_view: float
    """Up to three."""
    changed: float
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
    title, roles, opens, ends = reading.title, reading.roles, reading.opens, reading.ends

    def place(word: int) -> int:
        """The character at which the word starts in this order."""
        before = 0
        for start, stop in order:
            if start <= word < stop:
                break
            before += ends[stop] - ends[start]
        return before + ends[word] - ends[start]

    type_at = 0
    early = depth = category_early = displaced = 0.0
    if reading.kinds:
        type_at, kind = min((place(kind.head) + len(title.words[kind.head]), kind) for kind in reading.kinds)
        sure = reading.kinds[0].sure
        early, depth = sure * _earliness(type_at), sure * min(max(type_at, 20), 90) / 100
        if (named := reading.kinds[-1]).in_category:
            category_early = place(named.head) + len(title.words[named.head]) <= EARLY
        for index in range(kind.start if len(order) > 1 else 0):
            if roles[index] in (Role.DESCRIPTION, Role.AUDIENCE) and place(index) > type_at:
                displaced += 1 if roles[index] == Role.DESCRIPTION else 4

    brand_at = place(reading.brand[0]) if reading.brand else -1
    in_view = 0.0
    content = ends[-1] - sum(ends[stop] - ends[start] for start, stop in reading.filler)
    for start, stop in reading.filler:
        if (at := place(start)) < content:
            in_view = max(
                in_view, min(reading.sure[start:stop]) * (1 if at <= type_at else 0.5 if at < VISIBLE else 0.2)
            )

    cuts = doubtful = parted = stranded = orphaned = run_on = 0.0
    for cut, _ in order:
        if cut:
            before, after = roles[cut - 1], roles[cut]
            doubtful += 1 - opens[cut]
            if Role.FILLER in (before, after):
                continue
            cuts += 1
            if not title.separated(cut):
                parted += after == Role.NAME and before in (Role.BRAND, Role.NAME)
                stranded += before == Role.DESCRIPTION and (place(cut - 1) > type_at or not reading.kinds)
                orphaned += after == Role.COMPLEMENT
    first = order[0][0]
    if roles[0] in (Role.BRAND, Role.NAME) and first and brand_at < 0:
        parted += 1
    ragged = first > 0 and (
        roles[first] == Role.COMPLEMENT or (title.words[first].islower() > title.words[0].islower())
    )
    shown = sum(place(start) + ends[stop] - ends[start] <= VISIBLE + 1 for start, stop in reading.attributes)
    for (_, stop), (start, _) in pairwise(order):
        left, right = title.keys[stop - 1], title.keys[start]
        if roles[start] != Role.FILLER and not title.separated(start):
            run_on += left == right or (left[-1].isdigit() and right.isdigit())
            run_on += 0.5 * (roles[stop - 1] == Role.COMPLEMENT)
    return Features(
        type_early=early,
        type_depth=depth,
        category_early=category_early,
        brand_first=brand_at == 0,
        type_before_brand=0 < type_at <= brand_at,
        filler_in_view=in_view,
        attributes_in_view=min(shown, 3),
        changed=len(order) > 1,
        cuts=cuts,
        doubtful_cuts=doubtful,
        name_parted=parted,
        stranded=stranded,
        displaced=displaced,
        orphaned=orphaned,
        ragged_start=ragged,
        run_on=run_on,
    )


def _earliness(character: int) -> float:
    return 1.0 if character <= EARLY else max(0.0, 0.6 - (character - EARLY) / 25)
