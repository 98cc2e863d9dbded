from types import SimpleNamespace

import pytest

from annotations.feeds.options import ReadOptions
from annotations.feeds.reader import open_feed


@pytest.fixture(scope="session")
def file_of(tmp_path_factory):
    """The name tells nothing: formats are known by their content."""
    path = tmp_path_factory.mktemp("feeds") / "upload"

    def write(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read(file_of):
    """`read(content, **options)` has the `products`, their `pairs` of id and title, the `problems` and the `feed`."""

    def run(content, **options):
        problems = []
        with open_feed(file_of(content), ReadOptions(**options)) as feed:
            products = list(feed.products(problems.append))
        pairs = [(product.id, product.title) for product in products]
        return SimpleNamespace(products=products, pairs=pairs, problems=list(map(str, problems)), feed=feed)

    return run
