"""The input of the paper's second training step, from which a language model learns to write the title."""

from random import Random

from rewriter.chunks import Role, chunk
from rewriter.clues import Clues, category_leaf, letters
from rewriter.product import Product

_MOST = 8


def keywords(product: Product, random: Random) -> list[str]:
    """Brand, category and the attribute values that the title mentions; where there are none, its own phrases."""
    title = letters(product.title)
    values = [value for value in product.attributes.values() if len(letters(value)) > 1 and letters(value) in title]
    if not values:
        clues = Clues.read(product)
        phrases = [part for part in chunk(clues) if part.role not in (Role.BRAND, Role.FILLER)]
        values = [clues.title.text(*part.span) for part in phrases]
    drawn = random.sample(values, min(len(values), _MOST))
    return [text for text in (product.brand, category_leaf(product.category), *drawn) if text] or [product.title]
