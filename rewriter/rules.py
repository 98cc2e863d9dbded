"""The paper's baseline: give each chunk a weight, and reorder by weight."""

from rewriter.bonds import loose_end
from rewriter.chunks import Chunk, Role, chunk
from rewriter.clues import Clues
from rewriter.generator import Generator
from rewriter.product import Product, Rewrite
from rewriter.words import EARLY, merged, obstacle

# Chunks of equal weight keep their order, so the seller's phrasing survives wherever priority is not at stake.
BRAND, NAME, AUDIENCE, TYPE, FITMENT, DETAIL, FILLER = 100, 90, 80, 70, 60, 50, 0
_NAME_WORDS = 3


class Rules(Generator):
    version = "rules-2"

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        return [_reorder(product) for product in products]


def _reorder(product: Product) -> Rewrite:
    if reason := obstacle(product.title) or loose_end(product.title):
        return Rewrite(product.title, reason=reason)
    clues = Clues.read(product)
    chunks = chunk(clues)
    weights = _weigh(clues, chunks)
    order = sorted(chunks, key=lambda part: -weights[part])
    if len(merged([part.span for part in order])) == 1:
        found = any(part.role == Role.TYPE for part in chunks)
        return Rewrite(product.title, reason="Already in a good order" if found else "No product type found")
    opening = sum(part.stop - part.start for part in chunks if weights[part] >= FITMENT)
    text = clues.title.arrange([part.span for part in order], opening=opening)
    return Rewrite(text, *_explain(chunks, order))


def _weigh(clues: Clues, chunks: list[Chunk]) -> dict[Chunk, int]:
    weights = {part: FILLER if part.role == Role.FILLER else DETAIL for part in chunks}
    content = [part for part in chunks if part.role != Role.FILLER]
    weights |= {part: BRAND for part in content if part.role == Role.BRAND}
    kind = next((part for part in content if part.role == Role.TYPE), None)
    if kind is None:
        return weights
    ahead = content[: content.index(kind)]
    if sum(len(clues.title.text(*part.span)) + 1 for part in (*ahead, kind)) - 1 <= EARLY:
        return weights | {part: max(weights[part], TYPE) for part in (*ahead, kind)}
    # Words that no list knows, at the very start, are most likely a brand and a model.
    named = 0
    for part in ahead:
        if weights[part] == BRAND:
            continue
        named += part.stop - part.start
        unknown = part is content[0] and not clues.brand and _is_unknown(clues, part)
        if not (unknown or (part.role == Role.NAME and named <= _NAME_WORDS)):
            break
        weights[part] = NAME
    weights |= {part: AUDIENCE for part in ahead if part.role == Role.AUDIENCE}
    weights[kind] = TYPE
    for part in content[len(ahead) + 1 : len(ahead) + 2]:
        # Only "for iPhone 13" comes along. A "with Lid" would capture the attributes that land after it.
        names_model = clues.title.keys[part.start] == "for" and any(map(str.isdigit, clues.title.text(*part.span)))
        if names_model and part.start not in clues.title.breaks:
            weights[part] = FITMENT
    return weights


def _is_unknown(clues: Clues, part: Chunk) -> bool:
    """A number can make a chunk look like an attribute, as in "Trail Runner 3"."""
    word = clues.title.keys[part.start]
    numbered = part.role == Role.ATTRIBUTE and clues.title.keys[part.stop - 1].isdigit()
    return word.isalpha() and (part.role in (Role.DESCRIPTION, Role.NAME) or numbered)


def _explain(chunks: list[Chunk], order: list[Chunk]) -> tuple[float, str]:
    """A fixed confidence for each kind of move, that of the riskiest made, and the moves in words."""

    def overtook(role: Role) -> bool:
        return any(
            other.role not in (Role.FILLER, Role.BRAND) and order.index(other) > order.index(part)
            for part in chunks
            if part.role == role
            for other in chunks[: chunks.index(part)]
        )

    moves = [
        (0.7, "the brand first", overtook(Role.BRAND)),
        (0.6, "the product type earlier", overtook(Role.TYPE)),
        (0.8, "filler last", any(part.role == Role.FILLER and order[at] != part for at, part in enumerate(chunks))),
    ]
    made = [(confidence, words) for confidence, words, happened in moves if happened] or [(0.6, "key words first")]
    return min(confidence for confidence, _ in made), "Put " + " and ".join(words for _, words in made)
