"""All that a team has produced for one catalogue to learn from."""

from itertools import chain, islice

from django.db.models import QuerySet

from annotations.catalogue.models import Catalogue
from annotations.learning.costs import cost_lessons
from annotations.learning.lessons import Lesson
from annotations.learning.votes import suggestion_lessons, vote_lessons
from annotations.studies.models import Study

MOST_LESSONS = 5000
"""Of votes, and of suggestions. The scorer has few weights, and they settle long before."""


def opened_studies(catalogue: Catalogue) -> QuerySet[Study]:
    return Study.objects.filter(batch__catalogue=catalogue).exclude(opened_at=None).defer("among").order_by("-pk")


def lessons_to_learn(catalogue: Catalogue) -> list[Lesson]:
    """Those about order, the newest study's first."""
    studies = list(opened_studies(catalogue))
    lessons: list[Lesson] = []
    for read in (vote_lessons, suggestion_lessons):
        found = chain.from_iterable(islice(read(study), MOST_LESSONS) for study in studies)
        lessons += islice((lesson for lesson in found if lesson.is_about_order), MOST_LESSONS)
    return lessons + [lesson for lesson in cost_lessons(catalogue) if lesson.is_about_order]
