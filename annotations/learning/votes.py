"""The lessons in a study's standing votes. Checks, gold pairs, practice, repeats and excluded raters hold none."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from annotations.bulk import in_chunks
from annotations.learning.lessons import REMEMBERED, Lesson, Source, Subject
from annotations.reports.tally import Tally
from annotations.studies.models import Assignment, Pair, Study
from rewriter.cleaning import clean_title
from rewriter.words import same_words, words_of


def vote_lessons(study: Study) -> Iterator[Lesson]:
    """One for each pair whose Good and Bad votes differ in number, in the study's random order."""
    originals = set(study.baselines.filter(run=None).values_list("pk", flat=True))
    tally = Tally(study)
    decided = np.flatnonzero(tally.margins)
    decided = decided[np.argsort(tally.ranks[decided])]
    for chunk in in_chunks(zip(tally.pair_ids[decided].tolist(), tally.margins[decided].tolist(), strict=True)):
        rows = Pair.objects.filter(pk__in=[pk for pk, _ in chunk])
        pairs = {
            row[0]: row[1:]
            for row in rows.values_list("pk", "baseline", "candidate_title", "baseline_title", *_of("product"))
        }
        for pk, margin in chunk:
            baseline, candidate, rival, *product = pairs[pk]
            if margin > 0:
                yield Lesson(Source.REWRITE, Subject(*product), candidate, rival)
            else:
                source = Source.ORIGINAL if baseline in originals else Source.RIVAL
                yield Lesson(source, Subject(*product), rival, candidate)


def suggestion_lessons(study: Study) -> Iterator[Lesson]:
    """A new order of the title's words beats both titles that its rater saw. A copy of one only repeats the vote."""
    suggested = (
        Assignment.objects.counted().filter(seat__study=study).exclude(suggestion="").order_by("pair__rank", "pk")
    )
    rows = suggested.values_list("suggestion", "pair__candidate_title", "pair__baseline_title", *_of("pair__product"))
    for typed, candidate, rival, *product in rows.iterator():
        subject = Subject(*product)
        if suggestion := _new_order(typed, subject.title, candidate, rival):
            yield from (Lesson(Source.SUGGESTION, subject, suggestion, title) for title in (candidate, rival))


def _of(product: str) -> list[str]:
    return [f"{product}__{name}" for name in Subject._fields]


@lru_cache(maxsize=REMEMBERED)
def _new_order(typed: str, own: str, *shown: str) -> str:
    suggestion = clean_title(typed)
    is_new = words_of(suggestion) not in map(words_of, shown)
    return suggestion if is_new and same_words(suggestion, own) else ""
