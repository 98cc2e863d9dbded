"""Orders of whole phrases that might be better than the seller's. The scorer decides whether one is.

Each has the same plan: an opening that ends in the product type, the facts that decide a purchase, the other phrases
as the seller had them, and the filler. Phrases go by their numbers in the reading.
"""

from collections.abc import Iterator

from rewriter.chunks import Role
from rewriter.ordering.reading import Reading
from rewriter.words import EARLY, Span, merged

Order = tuple[Span, ...]

_CORE = 0.5
_SURE = 0.7
_LONGEST_OPENING = EARLY + 12
_MODIFIERS = (Role.NAME, Role.AUDIENCE, Role.ATTRIBUTE, Role.DESCRIPTION)


def propose(reading: Reading) -> list[Order]:
    """Distinct orders, the original first."""
    phrases = reading.phrases
    filler = [number for number, phrase in enumerate(phrases) if phrase.role == Role.FILLER]
    content = [number for number, phrase in enumerate(phrases) if phrase.role != Role.FILLER]
    maker = _maker(reading, content)
    fronts = [[], maker]
    for kind in reading.kinds:
        before = [number for number in content if number < kind.phrase and number not in maker]
        sequels = list(_sequels(reading, kind.phrase))
        for modifiers in dict.fromkeys(map(tuple, _modifiers(reading, before, maker, kind.phrase))):
            fronts += [[*maker, *modifiers, kind.phrase, *sequel] for sequel in sequels]
    if reading.brand and reading.kinds and maker[:1] == content[:1]:
        # The opposite taste, for a scorer that has learned it from votes.
        fronts.append([reading.kinds[0].phrase])
    plans = dict.fromkeys(tuple(dict.fromkeys(front + content + filler)) for front in fronts)
    orders = (tuple(merged([phrases[number][:2] for number in plan])) for plan in plans)
    return list(dict.fromkeys([((0, len(reading.title)),), *orders]))


def _maker(reading: Reading, content: list[int]) -> list[int]:
    """The brand and the model name that follows it, or else a name that opens the title."""
    phrases = reading.phrases
    maker = [number for number in content if phrases[number].role == Role.BRAND]
    for number in content[content.index(maker[0]) + 1 if maker else 0 :]:
        if phrases[number].role != Role.NAME or (maker and phrases[number].start in reading.title.breaks):
            break
        maker.append(number)
    return maker


def _modifiers(reading: Reading, before: list[int], maker: list[int], kind: int) -> Iterator[list[int]]:
    """Choices of the phrases that stay ahead of the type. A fact reads well after it too; other words do not."""
    phrases = reading.phrases
    taken = sum(phrases[number].size for number in (*maker, kind)) - 1
    size = taken + sum(phrases[number].size for number in before)
    if size <= _LONGEST_OPENING:
        yield before
    if size <= EARLY:
        return
    first_name = min(other.phrase for other in reading.kinds)
    yield _most_needed(reading, before, kind, first_name, EARLY - taken)
    if kind == first_name:
        audience = [number for number in before if phrases[number].role == Role.AUDIENCE]
        yield sorted({*audience, *_nearest(reading, before, EARLY - taken)})
        describing = [number for number in before if phrases[number].role != Role.ATTRIBUTE]
        yield describing
        yield sorted({*describing, *before[-1:]})


def _most_needed(reading: Reading, before: list[int], kind: int, first_name: int, room: int) -> list[int]:
    phrases = reading.phrases
    said = reading.stems[phrases[kind].start : phrases[kind].stop]
    needs = {
        number: core + (role == Role.AUDIENCE) + 0.3 * (role != Role.ATTRIBUTE) + 0.25 * (number == kind - 1)
        for number in before
        for start, _, role, core, _ in [phrases[number]]
        if role in _MODIFIERS and core and reading.stems[start] not in said
        # A fact that the seller put after a name for the product stays after it.
        if number < first_name or role != Role.ATTRIBUTE
    }
    kept: list[int] = []
    for number in sorted(needs, key=needs.__getitem__, reverse=True):
        if needs[number] >= _CORE and (phrases[number].size <= room or phrases[number].role == Role.AUDIENCE):
            kept.append(number)
            room -= phrases[number].size
    return sorted(kept)


def _nearest(reading: Reading, before: list[int], room: int) -> list[int]:
    """As many of the phrases that lead up to the type as fit, and one at least."""
    kept: list[int] = []
    for number in reversed(before):
        room -= reading.phrases[number].size
        if kept and room < 0:
            break
        kept.append(number)
    return kept


def _sequels(reading: Reading, kind: int) -> Iterator[list[int]]:
    """Choices of what follows the type: only its "for iPhone 13", or the core facts too, or nearly all facts."""
    phrases, title = reading.phrases, reading.title
    tied = []
    for number, (start, _, role, core, _) in enumerate(phrases[kind + 1 :], kind + 1):
        if role != Role.COMPLEMENT or core < _CORE or start in title.breaks or title.keys[start] == "with":
            break
        tied.append(number)
    yield tied
    free = _free_facts(reading, kind)
    # Last, as it would capture any fact after it: "Kayak with Oars 2-Person Inflatable".
    complements = [number for number in free if phrases[number].role == Role.COMPLEMENT]
    ending = [number for number in complements if phrases[number].core >= _CORE]
    for least in (_CORE, 0.1):
        yield tied + [number for number in free if phrases[number].core >= least and number not in complements] + ending


def _free_facts(reading: Reading, kind: int) -> list[int]:
    """The facts that can leave their neighbours. An aside in brackets or a later clause stays where it was put."""
    title, free = reading.title, []
    for number, (start, stop, role, core, _) in enumerate(reading.phrases):
        if number > kind and start in title.breaks:
            break
        if role in (Role.ATTRIBUTE, Role.COMPLEMENT) or (role in (Role.AUDIENCE, Role.NAME) and core >= _CORE):
            sure = number < kind or sum(reading.labels.sure[start:stop]) >= _SURE * (stop - start)
            if sure and title.words[start][0] not in "([":
                free.append(number)
    return free
