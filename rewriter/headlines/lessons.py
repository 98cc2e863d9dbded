"""Which of an ad's own headlines a model can learn from."""

import re

from rewriter.headlines.ad import Ad
from rewriter.headlines.text import HEADLINE_LIMIT, is_latin, width

# Several headlines in one cell, as a results page shows them.
_JOINS = re.compile(r" [-–—|·•] |: ")


def lessons(ad: Ad) -> list[str]:
    """The ad's headlines that a model can learn from. One over the limit gives those of its parts that fit."""
    if not ad.is_readable:
        return []
    parts = (part for text in ad.headlines for part in ([text] if _fits(text) else _JOINS.split(text)))
    return [part for part in parts if _fits(part) and is_latin(part)]


def _fits(headline: str) -> bool:
    return 0 < width(headline) <= HEADLINE_LIMIT
