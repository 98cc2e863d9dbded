"""A study's sampled pairs as arrays. They are fixed once it opens, so they are read only once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from annotations.memory import Result, remembered
from annotations.reports.arrays import integer_columns, one_if
from annotations.stats.votes import Integers, Mask, in_order_of_appearance
from annotations.studies.models import Pair, PairKind, Study

SAMPLED = (PairKind.REAL, PairKind.UNCHANGED)


@dataclass(frozen=True)
class Layout:
    """Parallel arrays, in the order of the pairs' ids. Clusters are numbered in the order of their ranks."""

    ids: Integers
    rank: Integers
    cluster: Integers
    baseline: Integers
    changed: Mask


def sampled_pairs(study: Study) -> QuerySet[Pair]:
    return study.pairs.filter(kind__in=SAMPLED)


def about_pairs(study: Study, topic: tuple, read: Callable[[], Result]) -> Result:
    """Something that depends on the study's pairs and not on its votes."""
    key = (*topic, study, study.opened_at, study.pair_count, study.unchanged_count)
    return remembered(key, read) if study.opened_at else read()


def layout_of(study: Study) -> Layout:
    def read() -> Layout:
        columns = integer_columns(sampled_pairs(study), "pk", "rank", "cluster", "baseline", one_if(kind=PairKind.REAL))
        by_id = np.argsort(columns[0])
        ids, rank, cluster, baseline, changed = (column[by_id] for column in columns)
        by_rank = np.argsort(rank)
        cluster[by_rank] = in_order_of_appearance(cluster[by_rank])
        return Layout(ids, rank, cluster, baseline, changed == 1)

    return about_pairs(study, ("layout",), read)
