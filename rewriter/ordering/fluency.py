"""How much worse a title reads where its phrases have been cut apart and joined anew."""

from itertools import pairwise

from rewriter.chunks import Role
from rewriter.ordering.proposals import Order
from rewriter.ordering.reading import Reading

# How odd the first of two neighbours sounds once the second has gone ahead without it.
_STRANDED: dict[tuple[int, int], float] = {
    (Role.DESCRIPTION, Role.TYPE): 1.0,
    (Role.DESCRIPTION, Role.DESCRIPTION): 0.8,
    (Role.DESCRIPTION, Role.ATTRIBUTE): 0.4,
    (Role.ATTRIBUTE, Role.TYPE): 0.4,
    (Role.AUDIENCE, Role.TYPE): 1.0,
    (Role.KEYWORD, Role.TYPE): 0.8,
    (Role.TYPE, Role.TYPE): 1.0,
}


def stranded(reading: Reading, order: Order, cuts: list[int]) -> float:
    """A stranded word jars at the end of a clause, and hardly shows ahead of a pile of other keywords."""
    roles, title = reading.labels.roles, reading.title
    total = 0.0
    for (_, stop), (start, end) in pairwise([*order, (0, 0)]):
        if stop in cuts:
            piled = end - start >= 3 and roles[start] != Role.COMPLEMENT and title.words[start][0] not in "(["
            piled = piled and title.breaks.isdisjoint(range(start, start + 3))
            total += _STRANDED.get((roles[stop - 1], roles[stop]), 0) * (0.35 if piled else 1)
    return total


def run_on(reading: Reading, order: Order) -> float:
    roles, title = reading.labels.roles, reading.title
    total = 0.0
    for (_, stop), (start, _) in pairwise(order):
        if roles[start] != Role.FILLER and start not in title.breaks:
            left, right = title.keys[stop - 1], title.keys[start]
            total += left == right or (left[-1].isdigit() and right.isdigit())
            total += 0.5 * (roles[stop - 1] == Role.COMPLEMENT)
    return total
