"""The paper's shuffles, which turn a title into a worse one for a model to put right."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

from rewriter.chunks import Role, chunk
from rewriter.clues import Clues
from rewriter.lexicon import PREPOSITIONS
from rewriter.product import Product
from rewriter.words import MAX_WORDS, Title

MIX = {"unchanged": 15, "chunk": 55, "span": 25, "token": 5}


def shuffle(product: Product, kind: str, random: Random) -> list[int]:
    """A new order for the title's whitespace tokens, as their indexes. `kind` is one of settings.SHUFFLES."""
    if kind == "multi":
        kind = pick_level(random)
    tokens = list(range(len(product.title.split())))
    if kind == "unchanged":
        return tokens
    if kind == "random":
        return random.sample(tokens, len(tokens))
    if kind == "token":
        pieces = _swap([[token] for token in tokens], random, most=6)
    elif kind == "attribute":
        pieces = _move_attributes(product, random) if random.random() * 100 >= MIX["unchanged"] else [tokens]
    else:
        pieces = _chunks(product, random)
        pieces = _swap(_spans(pieces, random) if kind == "span" else pieces, random)
    return [token for piece in pieces for token in piece]


def pick_level(random: Random) -> str:
    return random.choices(list(MIX), list(MIX.values()))[0]


def shuffled_title(product: Product, kind: str, random: Random) -> str:
    tokens = product.title.split()
    return " ".join(tokens[index] for index in shuffle(product, kind, random))


def _between(cuts: list[int], length: int) -> list[list[int]]:
    return [list(range(start, stop)) for start, stop in pairwise([0, *cuts, length])]


def _chunks(product: Product, random: Random) -> list[list[int]]:
    """The title as one of several chunkers would cut it.

    A model that only ever saw one chunker's cuts would learn that chunker, and sellers cut elsewhere too.
    """
    length = len(product.title.split())
    [chunker] = random.choices([_phrase_cuts, _mark_cuts, _run_cuts], [2, 2, 1])
    cuts = chunker(product, random)
    if not cuts and length > 1:
        cuts = [random.randrange(1, length)]
    return _between(cuts, length)


def _phrase_cuts(product: Product, random: Random) -> list[int]:
    """Between phrases, with some boundaries dropped and some added."""
    clues = Clues.read(product)
    title = clues.title
    starts = {part.start for part in chunk(clues)}
    kept, added = random.choice([(0.85, 0.1), (0.6, 0.25)])
    return [
        title.places[index]
        for index in range(1, len(title))
        if random.random() < (0.95 if index in title.breaks else kept if index in starts else added)
    ]


def _mark_cuts(product: Product, random: Random) -> list[int]:
    """At separators, brackets and prepositions, and every few tokens between them."""
    title = Title.split(product.title)
    marks = [
        title.places[index]
        for index, (left, right) in enumerate(pairwise(title.words), 1)
        if index in title.breaks or title.keys[index] in PREPOSITIONS or left[-1] in ")]" or right[0] in "(["
    ]
    return _run_cuts(product, random, marks)


def _run_cuts(product: Product, random: Random, marks: Sequence[int] = ()) -> list[int]:
    """At these marks, and every one to four tokens."""
    shortest, longest = random.choice((1, 1, 2)), random.choice((3, 3, 4))
    cuts = []
    for start, stop in pairwise([0, *marks, len(product.title.split())]):
        while start < stop:
            cuts.append(start)
            start += random.randint(shortest, longest)
    return cuts[1:]


def _spans(chunks: list[list[int]], random: Random) -> list[list[int]]:
    """Neighbouring chunks joined into two or more spans."""
    if len(chunks) <= 2:
        return chunks
    cuts = random.sample([piece[0] for piece in chunks[1:]], random.randint(1, min(4, len(chunks) - 2)))
    return _between(sorted(cuts), chunks[-1][-1] + 1)


def _swap(pieces: list[list[int]], random: Random, most: int = MAX_WORDS) -> list[list[int]]:
    """From two of the pieces up to `most` trade places."""
    if len(pieces) < 2:
        return pieces
    count = 2 if random.random() < 0.35 else random.randint(2, min(most, len(pieces)))
    sources = places = random.sample(range(len(pieces)), count)
    while sources == places:
        sources = random.sample(places, count)
    swapped = list(pieces)
    for place, source in zip(places, sources, strict=True):
        swapped[place] = pieces[source]
    return swapped


def _move_attributes(product: Product, random: Random) -> list[list[int]]:
    """Section 4.2: only attributes change position: the chunks that a column or a word list can name."""
    clues = Clues.read(product)
    title, parts = clues.title, chunk(clues)
    pieces = _between([title.places[part.start] for part in parts[1:]], len(product.title.split()))
    attributes = [
        piece
        for part, piece in zip(parts, pieces, strict=False)
        if part.role not in (Role.DESCRIPTION, Role.KEYWORD, Role.FILLER)
    ]
    for piece in random.sample(attributes, min(len(attributes), random.randint(1, 3))):
        place = pieces.index(piece)
        pieces.remove(piece)
        pieces.insert(random.choice([at for at in range(len(pieces) + 1) if at != place] or [0]), piece)
    return pieces
