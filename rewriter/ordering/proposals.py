"""Orders of whole phrases that might be better than the seller's. The scorer decides whether one is."""

from collections.abc import Iterator
from itertools import product

from rewriter.chunks import Role
from rewriter.ordering.reading import Kind, Reading
from rewriter.words import EARLY, Span, merged

Order = tuple[Span, ...]

_BOUNDARY = 0.4
_OPENING_LIMIT = EARLY + 12


def propose(reading: Reading) -> list[Order]:
    """Distinct orders, the original first."""
    everything = (0, len(reading.title))
    filler, brand = reading.filler, reading.brand
    if brand and min(reading.opens[brand[0]], reading.opens[brand[1]]) < _BOUNDARY:
        brand = None  # It is part of a longer phrase.
    late_brand = brand is not None and any(role != Role.FILLER for role in reading.roles[: brand[0]])
    orders = [[everything]]
    for front in ([], [brand]) if brand and late_brand else ([],):
        lifted = sorted(filler + front)
        plans = [[everything], *(plan for kind in reading.kinds for plan in _type_forward(reading, kind, lifted))]
        orders += [front + _without(plan, lifted) + filler for plan in plans]
    if brand and reading.kinds and brand[1] <= (kind := reading.kinds[0]).start:
        # The opposite taste, for a scorer that has learned it from votes.
        orders.append(_without([kind[:2], (0, kind.start), (kind.stop, everything[1])], filler) + filler)
    return list(dict.fromkeys(tuple(merged(order)) for order in orders))


def _type_forward(reading: Reading, kind: Kind, lifted: list[Span]) -> Iterator[list[Span]]:
    """The title's opening, then the type with some words around it, then what was skipped, then the rest."""
    title, roles, opens, ends = reading.title, reading.roles, reading.opens, reading.ends

    def length(start: int, stop: int) -> int:
        return sum(ends[last] - ends[first] for first, last in _without([(start, stop)], lifted))

    if length(0, kind.head + 1) - 1 <= EARLY - 5:
        return
    cuts = [index for index in range(kind.start) if opens[index] >= _BOUNDARY and roles[index] != Role.FILLER]
    starts = [kind.start]
    for cut in reversed(cuts[-3:]):
        if title.separated(starts[-1]) or roles[cut] in (Role.BRAND, Role.COMPLEMENT):
            break
        starts.append(cut)
    stops = [kind.stop]
    if kind.stop < len(title) and roles[kind.stop] == Role.COMPLEMENT and not title.separated(kind.stop):
        stops.append(next(index for index in range(kind.stop + 1, len(opens)) if opens[index] >= 0.7))
    branded = reading.brand[1] if reading.brand and reading.brand not in lifted else 0
    for lead, start in product(cuts, starts):
        if lead >= start or lead < branded <= start or length(0, lead) + length(start, kind.stop) > _OPENING_LIMIT:
            continue
        audience = _audience(reading, lead, start)
        for stop in stops:
            yield [(0, lead), (start, stop), (lead, start), (stop, len(title))]
            if audience:
                yield [
                    (0, lead),
                    audience,
                    (start, stop),
                    (lead, audience[0]),
                    (audience[1], start),
                    (stop, len(title)),
                ]


def _audience(reading: Reading, first: int, last: int) -> Span | None:
    """A "Men's" among the skipped words, which reads better before the type than after it."""
    if Role.AUDIENCE not in reading.roles[first:last]:
        return None
    start = stop = reading.roles.index(Role.AUDIENCE, first)
    while stop < last and reading.roles[stop] == Role.AUDIENCE:
        stop += 1
    return (start, stop) if min(reading.opens[start], reading.opens[stop]) >= _BOUNDARY else None


def _without(spans: list[Span], holes: list[Span]) -> list[Span]:
    """The spans less the holes, which are sorted."""
    if not holes:
        return spans
    left = []
    for start, stop in spans:
        for hole_start, hole_stop in holes:
            if hole_start < stop and hole_stop > start:
                left.append((start, max(start, hole_start)))
                start = min(stop, hole_stop)
        left.append((start, stop))
    return left
