"""Orders of whole phrases that might be better than the seller's. The scorer decides whether one is."""

from collections.abc import Iterator
from itertools import product

from rewriter.chunks import Role
from rewriter.lexicon import COLOURS, MATERIALS
from rewriter.ordering.reading import BOUNDARY, Kind, Reading
from rewriter.words import EARLY, VISIBLE, Span, merged

Order = tuple[Span, ...]

_SECONDARY = (Role.TYPE, Role.KEYWORD, Role.DESCRIPTION)
_OPENING_LIMIT = EARLY + 12


def propose(reading: Reading) -> list[Order]:
    """Distinct orders, the original first."""
    everything = (0, len(reading.title))
    filler, brand = reading.filler, reading.brand
    if brand and min(reading.opens[brand[0]], reading.opens[brand[1]]) < BOUNDARY:
        brand = None  # It is part of a longer phrase.
    late_brand = brand is not None and any(role != Role.FILLER for role in reading.roles[: brand[0]])
    orders = [[everything], _without([everything], filler[:1]) + filler[:1]]
    for front in ([], [brand]) if brand and late_brand else ([],):
        lifted = sorted(filler + front)
        plans = [[everything], *(plan for kind in reading.kinds for plan in _type_forward(reading, kind, lifted))]
        orders += [front + _without(plan, lifted) + filler for plan in plans]
    if brand and reading.kinds and brand[1] <= (kind := reading.kinds[0]).start:
        # The opposite taste, for a scorer that has learned it from votes.
        orders.append(_without([kind[:2], (0, kind.start), (kind.stop, everything[1])], filler) + filler)
    return list(dict.fromkeys(tuple(merged(order)) for order in orders))


def places(reading: Reading, order: Order) -> list[int]:
    """The character at which each word starts in this order."""
    ends = reading.ends
    place, before = ends[:-1], 0
    for start, stop in order:
        if shift := before - ends[start]:
            place[start:stop] = [end + shift for end in ends[start:stop]]
        before += ends[stop] - ends[start]
    return place


def attributes_forward(reading: Reading, order: Order) -> list[Order]:
    """The order with its next attributes, or else its hidden ones, ahead of the first repeated name for the product."""
    roles, ends = reading.roles, reading.ends
    if not reading.kinds or not reading.attributes or ends[-1] <= VISIBLE:
        return []
    words = [index for span in order for index in range(*span)]
    place = places(reading, order)
    at = min(words.index(kind.stop - 1) for kind in reading.kinds) + 1
    while at < len(words) and (roles[words[at]] not in _SECONDARY or reading.opens[words[at]] < 0.8):
        at += 1
    repeats = [place[index] for index in words[at:] if roles[index] in (Role.TYPE, Role.KEYWORD)]
    if len(repeats) < 2 or repeats[1] >= VISIBLE:
        return []
    buried = [span for span in reading.attributes if place[span[0]] > repeats[1] and _is_worth_moving(reading, *span)]
    hidden = [(start, stop) for start, stop in buried if place[start] + ends[stop] - ends[start] > VISIBLE + 1]
    before, after = (merged([(index, index + 1) for index in part]) for part in (words[:at], words[at:]))
    return [
        tuple(merged([*before, *moved, *_without(after, list(moved))]))
        for moved in dict.fromkeys((tuple(hidden[:2]), tuple(buried[:2]), tuple(buried[:4])))
        # A title in clauses has been put in order by its seller.
        if moved and not any(map(reading.title.separated, range(moved[-1][1])))
    ]


def _is_worth_moving(reading: Reading, start: int, stop: int) -> bool:
    """A figure, a colour, a material or a short feature, but not an aside in brackets or a lone adjective."""
    word = reading.title.keys[start]
    if reading.title.words[start][0] in "([":
        return False
    return 2 <= stop - start <= 4 or (stop - start == 1 and (not word.isalpha() or word in COLOURS | MATERIALS))


def _type_forward(reading: Reading, kind: Kind, lifted: list[Span]) -> Iterator[list[Span]]:
    """The title's opening, then the type with some words around it, then what was skipped, then the rest."""
    title, roles, opens, ends = reading.title, reading.roles, reading.opens, reading.ends

    def length(start: int, stop: int) -> int:
        return sum(ends[last] - ends[first] for first, last in _without([(start, stop)], lifted))

    if length(0, kind.head + 1) - 1 <= EARLY:
        return
    cuts = [index for index in range(kind.start) if opens[index] >= BOUNDARY and roles[index] != Role.FILLER]
    starts = [kind.start]
    for cut in reversed(cuts[-3:]):
        if title.separated(starts[-1]) or roles[cut] in (Role.BRAND, Role.COMPLEMENT):
            break
        starts.append(cut)
    stops = {kind.stop, _fitment_end(reading, kind.stop)}
    branded = reading.brand[1] if reading.brand and reading.brand not in lifted else 0
    for lead, start in product(cuts, starts):
        if lead >= start or lead < branded <= start or length(0, lead) + length(start, kind.stop) > _OPENING_LIMIT:
            continue
        audience = _audience(reading, lead, start)
        for stop in sorted(stops):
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


def _fitment_end(reading: Reading, start: int) -> int:
    """Where a "for iPhone 13" after the type ends. Any other complement stays behind.

    Taken along, it would capture what comes next: "Kayak with Oars 2-Person Inflatable".
    """
    title = reading.title
    if start == len(title) or title.keys[start] not in ("for", "fits", "compatible") or title.separated(start):
        return start
    stop = next(index for index in range(start + 1, len(reading.opens)) if reading.opens[index] >= 0.7)
    names_model = any(map(str.isdigit, title.text(start, stop)))
    list_goes_on = title.separated(stop) and reading.roles[stop] == Role.COMPLEMENT
    return stop if names_model and not list_goes_on else start


def _audience(reading: Reading, first: int, last: int) -> Span | None:
    """A "Men's" among the skipped words, which reads better before the type than after it."""
    if Role.AUDIENCE not in reading.roles[first:last]:
        return None
    start = stop = reading.roles.index(Role.AUDIENCE, first)
    while stop < last and reading.roles[stop] == Role.AUDIENCE:
        stop += 1
    return (start, stop) if min(reading.opens[start], reading.opens[stop]) >= BOUNDARY else None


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
