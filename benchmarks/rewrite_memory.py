"""Memory while the default generator rewrites 100,000 distinct titles, in calls of 2,000.

It runs in a fresh process, whose resident size is read after every call. The titles are those of train.csv, or
invented ones without --data. Flat means that the last tenth of the run needs no more than the third.
"""

import csv
import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.title_data import any_default_model, invented_titles, model_store
from rewriter import Product, load
from rewriter.cleaning import clean_title

TITLES = 100_000
CALL = 2000


def run(data: Path | None) -> dict[str, Any]:
    with model_store() as store, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        sizes = pool.submit(_sizes, any_default_model(store, data), data).result()
    tenth = len(sizes) // 10
    return {
        "titles": TITLES,
        "peak_mb": max(sizes),
        "third_tenth_mb": max(sizes[2 * tenth : 3 * tenth]),
        "last_tenth_mb": max(sizes[-tenth:]),
    }


def _sizes(folder: Path, data: Path | None) -> list[int]:
    generator = load(folder, device="cpu")
    products = _streamed(data) if data else invented_titles()
    sizes = []
    for _ in range(TITLES // CALL):
        generator.rewrite(list(islice(products, CALL)))
        sizes.append(psutil.Process().memory_info().rss // 2**20)
    return sizes


def _streamed(data: Path) -> Iterator[Product]:
    with (data / "titles" / "train.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            yield Product(clean_title(row["title"]), row["brand"], row["category"])
