"""The lessons in a study's standing votes. Checks, gold pairs, practice, repeats and excluded raters hold none."""

from collections.abc import Iterator

from django.db.models import Sum

from annotations.learning.lessons import Lesson, Source, in_chunks, subjects
from annotations.studies.models import Assignment, Pair, Study
from rewriter.cleaning import clean_title
from rewriter.words import Title, same_words


def vote_lessons(study: Study) -> Iterator[Lesson]:
    """One for each pair whose Good and Bad votes differ in number, in the study's random order."""
    originals = set(study.baselines.filter(run=None).values_list("pk", flat=True))
    by_pair = Assignment.objects.counted().filter(seat__study=study).values("pair")
    decided = by_pair.annotate(margin=Sum("score")).exclude(margin=0).order_by("pair__rank")
    for chunk in in_chunks(decided.values_list("pair", "margin").iterator()):
        rows = Pair.objects.filter(pk__in=[pk for pk, _ in chunk])
        pairs = {
            row[0]: row[1:]
            for row in rows.values_list("pk", "product", "baseline", "candidate_title", "baseline_title")
        }
        products = subjects({pair[0] for pair in pairs.values()})
        for pk, margin in chunk:
            product, baseline, candidate, rival = pairs[pk]
            if margin > 0:
                yield Lesson(Source.REWRITE, products[product], candidate, rival)
            else:
                source = Source.ORIGINAL if baseline in originals else Source.RIVAL
                yield Lesson(source, products[product], rival, candidate)


def suggestion_lessons(study: Study) -> Iterator[Lesson]:
    """A new order of the title's words beats both titles that its rater saw. A copy of one only repeats the vote."""
    suggested = (
        Assignment.objects.counted().filter(seat__study=study).exclude(suggestion="").order_by("pair__rank", "pk")
    )
    rows = suggested.values_list("pair__product", "suggestion", "pair__candidate_title", "pair__baseline_title")
    for chunk in in_chunks(rows.iterator()):
        products = subjects({row[0] for row in chunk})
        for product, typed, *shown in chunk:
            suggestion = clean_title(typed)
            is_new = Title.split(suggestion).words not in [Title.split(title).words for title in shown]
            if is_new and same_words(suggestion, products[product].title):
                yield from (Lesson(Source.SUGGESTION, products[product], suggestion, title) for title in shown)
