"""Google's product taxonomy, which names the categories that feeds give as numbers."""

import re
from pathlib import Path

from annotations.feeds.delimited import lines_of
from annotations.feeds.errors import FeedError
from annotations.feeds.sources import Source

_ENTRY = re.compile(r"\s*+(\d++) - (.+)")


def read_taxonomy(path: Path) -> dict[str, str]:
    """Category paths by id, from lines such as "187 - Apparel & Accessories > Shoes"."""
    with Source(path) as source, source.text(source.encoding()) as text:
        try:
            paths = {entry[1]: entry[2].strip() for line in lines_of(text) if (entry := _ENTRY.match(line))}
        except UnicodeError as error:
            raise FeedError("The taxonomy file is not text.") from error
    if not paths:
        raise FeedError('The taxonomy file has no lines such as "187 - Apparel > Shoes". Use the text file with ids.')
    return paths
