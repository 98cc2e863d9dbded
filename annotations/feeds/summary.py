"""What a feed holds, in a few counts and its first products: for `inspect` and for the preview of an upload."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from annotations.feeds.errors import Problem
from annotations.feeds.products import FeedProduct
from annotations.feeds.reader import Feed

FIRST = 10
_SEPARATORS = {";": "semicolons", "|": "bars", "~": "tildes"}


@dataclass
class Summary:
    """The counts are of the share of the file that was `read`, which is 1 unless time ran out."""

    format: str
    kind: str
    mapping: dict[str, str] = field(default_factory=dict)
    attributes: list[str] = field(default_factory=list)
    first: list[FeedProduct] = field(default_factory=list)
    products: int = 0
    titles: int = 0
    groups: int = 0
    with_image: int = 0
    folded: int = 0
    skipped: int = 0
    complete: bool = True
    read: float = 1.0


def describe_format(feed: Feed) -> str:
    """Such as "Shopify CSV, semicolons, utf-8"."""
    table = feed.table
    parts = [
        f"{feed.platform} {table.format.upper()}".strip(),
        _SEPARATORS.get(table.delimiter),
        table.encoding,
        table.sheet and f"sheet {table.sheet}",
        table.source.member and f"from {table.source.member}",
    ]
    return ", ".join(filter(None, parts))


def summarise(feed: Feed, *, on_problem: Callable[[Problem], object], seconds: float = float("inf")) -> Summary:
    summary = Summary(describe_format(feed), feed.kind)
    titles: set[int] = set()
    groups: set[int] = set()
    deadline = time.monotonic() + seconds
    for item in feed:
        if isinstance(item, Problem):
            summary.skipped += item.skipped
            on_problem(item)
        else:
            summary.products += 1
            summary.with_image += bool(item.image)
            titles.add(hash(item.title))
            groups.add(hash(item.group))
            if summary.products <= FIRST:
                summary.first.append(item)
        if summary.products + summary.skipped > 100 and time.monotonic() > deadline:
            summary.complete, summary.read = False, feed.table.progress()
            break
    summary.titles, summary.groups, summary.folded = len(titles), len(groups - {hash("")}), feed.folded
    summary.mapping, summary.attributes = feed.mapping, feed.attribute_names
    return summary
