"""Recognises a product again, in any upload: by its id, its variant group, or its title's words in any order.

A mark is a checksum, so a generator's record keeps no text of a deleted catalogue. Marks are stored, so they must
never change. Two that collide only keep one more product out of a comparison.
"""

import re
from collections.abc import Iterable
from itertools import chain
from zlib import crc32

import numpy as np
from django.db.models import QuerySet

from annotations.catalogue.models import Product
from annotations.learning.lessons import Lesson

_WORD = re.compile(r"\w+")


def title_mark(title: str) -> int:
    return crc32(" ".join(sorted(_WORD.findall(title.casefold())) or [title]).encode())


def product_marks(catalogue_id: int, sku: str, group: str, title: str) -> tuple[int, int, int]:
    """The first is the same for all variants of a product."""
    own = crc32(f"{catalogue_id} id {sku}".encode())
    return crc32(f"{catalogue_id} group {group}".encode()) if group else own, own, title_mark(title)


def marks_of(products: QuerySet[Product]) -> np.ndarray:
    """A row of three marks for each product."""
    rows = products.values_list("batch__catalogue", "sku", "group", "title").iterator(10_000)
    return _table(product_marks(*row) for row in rows)


def marks_of_lessons(lessons: Iterable[Lesson], catalogue_id: int) -> np.ndarray:
    return _table(product_marks(catalogue_id, each.sku, each.group, each.title) for _, each, _, _ in lessons)


def shares_a_mark(marks: np.ndarray, others: np.ndarray | list[int]) -> np.ndarray:
    """For each row, whether one of its marks is among the others."""
    return np.asarray(np.isin(marks, others).any(axis=1))


def _table(rows: Iterable[tuple[int, int, int]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(rows), dtype=np.uint32).reshape(-1, 3)
