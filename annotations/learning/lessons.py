"""A lesson: for one product, this title is better than that one."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from django.db import models

from annotations.catalogue.models import Product
from rewriter.words import obstacle, words_of

REMEMBERED = 30_000
"""Judgements of texts that are kept, as a catalogue's lessons are counted again on each visit."""


class Source(models.TextChoices):
    REWRITE = "rewrite", "Rewrites voted Good"
    ORIGINAL = "original", "Originals that beat their rewrite"
    RIVAL = "rival", "Runners-up and other generators’ titles that won"
    SUGGESTION = "suggestion", "Raters’ suggestions that only reorder"
    COST = "cost", "Titles with good CPC and CPB"


class Subject(NamedTuple):
    """The product that a lesson is about."""

    pk: int
    sku: str
    group: str
    title: str
    description: str


class Lesson(NamedTuple):
    source: Source
    subject: Subject
    chosen: str
    rejected: str

    @property
    def is_about_order(self) -> bool:
        """Whether it sets two orders of the title's own words against each other: all that a model can act on."""
        return _are_two_orders(self.subject.title, self.chosen, self.rejected)


@lru_cache(maxsize=REMEMBERED)
def _are_two_orders(own: str, chosen: str, rejected: str) -> bool:
    better, worse = words_of(chosen), words_of(rejected)
    return better != worse and sorted(better) == sorted(worse) == sorted(words_of(own)) and not obstacle(own)


def subjects(ids: Iterable[int]) -> dict[int, Subject]:
    return {row[0]: Subject(*row) for row in Product.objects.filter(pk__in=ids).values_list(*Subject._fields)}


def count_by_source(lessons: Iterable[Lesson]) -> dict[str, int]:
    counts = Counter(lesson.source for lesson in lessons)
    return {source.value: counts[source] for source in Source}
