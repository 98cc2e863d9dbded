"""Which products a study shows, and in what order."""

from array import array
from dataclasses import dataclass

import numpy as np

from annotations.studies.models import Sampling, Study


@dataclass(frozen=True)
class Sample:
    """Parallel arrays, in file order."""

    products: np.ndarray
    clusters: np.ndarray
    places: np.ndarray  # in the study's random order


def draw_sample(study: Study) -> Sample:
    """One product for each group and distinct title. The same study always gives the same sample."""
    products, clusters, categories = array("q"), array("q"), array("q")
    group_numbers: dict[str, int] = {}
    category_numbers: dict[str, int] = {}
    seen: set[tuple[str, str]] = set()
    among = None if study.among is None else set(study.among)
    rows = study.batch.products.order_by("pk").values_list("pk", "group", "title", "category")
    for pk, group, title, category in rows.iterator(10_000):
        if among is not None and pk not in among:
            continue
        if group:
            if (group, title) in seen:
                continue
            seen.add((group, title))
        clusters.append(group_numbers.setdefault(group, len(products)) if group else len(products))
        categories.append(category_numbers.setdefault(category, len(category_numbers)))
        products.append(pk)

    random = np.random.default_rng(study.seed)
    chosen = np.sort(choose(random, np.asarray(categories), study.sample_size, study.sampling))
    return Sample(np.asarray(products)[chosen], np.asarray(clusters)[chosen], random.permutation(len(chosen)))


def choose(random: np.random.Generator, categories: np.ndarray, size: int | None, sampling: str) -> np.ndarray:
    """Indexes of a sample in which every product has the same chance, so that GSB needs no weights."""
    order = random.permutation(len(categories))
    if size is None or size >= len(order):
        return order
    if sampling != Sampling.STRATIFIED:
        return order[:size]
    # Even steps through the list by category give each category its share, to within one product.
    by_category = order[np.argsort(categories[order], kind="stable")]
    return by_category[(np.arange(size) * len(order) + random.integers(len(order))) // size]


def rank_of(*, place: int, size: int, baseline: int, baselines: int) -> int:
    """Baselines take turns, each starting elsewhere in the order, so a product's pairs lie as far apart as can be."""
    return (place + baseline * size // baselines) % size * baselines + baseline
