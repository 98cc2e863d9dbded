"""What is good and bad about one order of a title's words, as numbers for the scorer to weigh."""

from typing import NamedTuple

from rewriter.chunks import Role
from rewriter.ordering.fluency import run_on, stranded
from rewriter.ordering.proposals import Order
from rewriter.ordering.reading import Reading
from rewriter.words import EARLY, VISIBLE

_FAIRLY_EARLY = 54
_FACTS = (Role.NAME, Role.AUDIENCE, Role.ATTRIBUTE, Role.DESCRIPTION, Role.COMPLEMENT)


class Features(NamedTuple):
    brand_first: float = 0
    type_before_brand: float = 0
    filler_in_view: float = 0
    attributes_in_view: float = 0
    """The facts within an ad's 70 characters, each counted by its chance of being core."""
    attributes_early: float = 0
    """The same, counting for less the later they come."""

    type_early: float = 0
    """A name for the product ends by character 35."""
    type_depth: float = 0
    """How far in the first name ends, in hundreds of characters. Nothing is gained before the 32nd."""
    best_type_depth: float = 0
    """The same for the best name."""
    category_early: float = 0
    """The noun that the category names ends by character 35."""
    type_moved: float = 0
    slight: float = 0
    """The type moves though it was fairly early."""
    bare_type: float = 0
    """The type moves as a single word."""
    doubtful_type: float = 0
    """The chance that what moves as the type is not one."""
    renamed: float = 0
    """A later name for the product overtakes the seller's first."""
    figures_overtaken: float = 0
    """Sizes and other figures that the type has overtaken, up to three. Raters like this best."""
    displaced: float = 0
    """Describing words and audiences that the type has overtaken in a title that read as a sentence."""
    name_parted: float = 0
    """A model name is cut off from its brand, or an unknown name loses the lead."""

    changed: float = 0
    needless: float = 0
    """Phrases move in a title so short that an ad shows all of it."""
    cuts: float = 0
    """Those in a title that read as a sentence. A pile of keywords loses nothing by being cut."""
    late_cuts: float = 0
    """Those past the first separator, where the seller has put things in clauses."""
    doubtful_cuts: float = 0
    """The chances, summed, that a cut falls inside a phrase."""
    stranded: float = 0
    """A describing word loses its noun."""
    orphaned: float = 0
    """A "for ..." or "with ..." phrase is parted from what it follows."""
    ragged_start: float = 0
    """The title now opens in lower case, or with "for ..." or "with ..."."""
    run_on: float = 0
    """New neighbours that would be read as one phrase, or that say the same twice."""


def features(reading: Reading, order: Order) -> Features:
    place = _places(reading, order)
    # Lifting filler out parts nothing, and a separator marks a place where the seller had already stopped.
    cuts = [cut for cut, _ in order if cut and Role.FILLER not in reading.labels.roles[cut - 1 : cut + 1]]
    rough = [cut for cut in cuts if cut not in reading.title.breaks]
    type_ends = [place[head] + reading.ends[head + 1] - reading.ends[head] - 1 for _, head, *_ in reading.kinds]
    type_at = min(type_ends, default=0)
    found = _priorities(reading, place, type_at)
    if type_ends:
        found |= _type(reading, place, type_ends, rough)
    if len(order) > 1:
        found |= _damage(reading, order, cuts, rough)
    if left_behind := [cut for cut in rough if place[cut - 1] > type_at]:
        found["stranded"] = stranded(reading, order, left_behind)
    return Features(**found)


def _places(reading: Reading, order: Order) -> list[int]:
    """The character at which each word starts in this order."""
    ends = reading.ends
    place, before = ends[:-1], 0
    for start, stop in order:
        if shift := before - ends[start]:
            place[start:stop] = [end + shift for end in ends[start:stop]]
        before += ends[stop] - ends[start]
    return place


def _priorities(reading: Reading, place: list[int], type_at: int) -> dict[str, float]:
    shown = early = 0.0
    for start, _, role, core, size in reading.phrases:
        if role in _FACTS and (end := place[start] + size - 1) < 100:
            shown += core * (end <= VISIBLE)
            early += core * (1 - end / 100)
    brand_at = place[reading.brand[0]] if reading.brand else -1
    return {
        "brand_first": brand_at == 0,
        "type_before_brand": 0 < type_at <= brand_at,
        "filler_in_view": _filler_in_view(reading, place, type_at) if reading.filler else 0,
        "attributes_in_view": shown,
        "attributes_early": early,
    }


def _filler_in_view(reading: Reading, place: list[int], type_at: int) -> float:
    """By the worst of it: ahead of the type, else within view, else anywhere but at the end."""
    content = reading.ends[-1] - sum(reading.ends[stop] - reading.ends[start] for start, stop in reading.filler)
    worst = 0.0
    for start, stop in reading.filler:
        if place[start] < content:
            weight = 1 if place[start] <= type_at else 0.5 if place[start] < VISIBLE else 0.2
            worst = max(worst, weight * min(reading.labels.sure[start:stop]))
    return worst


def _type(reading: Reading, place: list[int], type_ends: list[int], rough: list[int]) -> dict[str, float]:
    kinds, phrases, roles = reading.kinds, reading.phrases, reading.labels.roles
    named = list(zip(type_ends, kinds, strict=True))
    type_at, kind = min(named)
    found = {
        "type_early": max(other.sure * _earliness(end) for end, other in named),
        "type_depth": kinds[0].sure * _depth(type_at),
        "best_type_depth": kinds[0].sure * _depth(type_ends[0]),
        "category_early": any(end <= EARLY for end, other in named if other.in_category),
    }
    content = [phrase for phrase in phrases[: kind.phrase] if phrase.role != Role.FILLER]
    if not (behind := [phrase for phrase in content if place[phrase.start] > type_at]):
        return found
    moved, overtaken = phrases[kind.phrase], [phrase.role for phrase in behind]
    figures = sum(role == Role.ATTRIBUTE and reading.stems[start][0].isdigit() for start, _, role, *_ in behind)
    parted = sum(roles[cut] == Role.NAME and roles[cut - 1] in (Role.BRAND, Role.NAME) for cut in rough)
    opener = content[0]
    unseated = opener == behind[0] and not reading.brand and roles[opener.start] in (Role.BRAND, Role.NAME)
    return found | {
        "type_moved": 1,
        "slight": sum(phrase.size for phrase in (*content, moved)) <= _FAIRLY_EARLY,
        "bare_type": moved.stop - moved.start == 1 and moved.start in rough,
        "doubtful_type": 1 - kind.sure,
        "renamed": Role.TYPE in overtaken,
        "figures_overtaken": min(figures, 3),
        "displaced": reading.prose * (overtaken.count(Role.DESCRIPTION) + 3 * overtaken.count(Role.AUDIENCE)),
        "name_parted": parted + unseated + 0.3 * (Role.NAME in overtaken),
    }


def _earliness(character: int) -> float:
    return 1.0 if character <= EARLY else max(0.0, 0.7 - (character - EARLY) / 30)


def _depth(character: int) -> float:
    return min(max(character, 32), 85) / 100


def _damage(reading: Reading, order: Order, cuts: list[int], rough: list[int]) -> dict[str, float]:
    title, (roles, _, opens, *_) = reading.title, reading.labels
    first = order[0][0]
    lowered = title.words[first].islower() and not title.words[0].islower()
    return {
        "changed": 1,
        "needless": bool(cuts) and reading.ends[-1] <= VISIBLE - 5,
        "cuts": reading.prose * len(cuts),
        "late_cuts": sum(cut > min(title.breaks) for cut in cuts) if title.breaks else 0,
        "doubtful_cuts": sum([1 - opens[cut] for cut, _ in order]),
        "orphaned": sum(1 if title.keys[cut] == "for" else 0.5 for cut in rough if roles[cut] == Role.COMPLEMENT),
        "ragged_start": first > 0 and (lowered or roles[first] == Role.COMPLEMENT),
        "run_on": run_on(reading, order),
    }
