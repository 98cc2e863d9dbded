"""Real search ads for the headline benchmarks, through the one reader."""

from pathlib import Path

from annotations.feeds.options import ReadOptions
from annotations.feeds.reader import open_feed
from rewriter import Product, RewriterError


def read_ads(data: Path | None, name: str) -> list[Product]:
    """DATA/ads/NAME.csv."""
    if data is None:
        raise RewriterError("This benchmark needs real ads: give --data.")
    with open_feed(data / "ads" / f"{name}.csv", ReadOptions(kind="headline")) as feed:
        return [ad.for_generator() for ad in feed.products(print)]
