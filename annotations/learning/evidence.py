"""All that a team has produced for one catalogue: to learn from, or to take elsewhere."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotations.catalogue.models import Catalogue, TextKind
from annotations.learning.costs import cost_lessons
from annotations.learning.lessons import Lesson, in_chunks
from annotations.learning.votes import suggestion_lessons, vote_lessons
from annotations.reports.formats import Table, as_jsonl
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


def export_study(study: Study) -> StreamingHttpResponse:
    return _export(_of_studies([study]), name=study.name, kind=study.kind)


def export_catalogue(catalogue: Catalogue) -> StreamingHttpResponse:
    lessons = chain(_of_studies(opened_studies(catalogue)), cost_lessons(catalogue))
    return _export(lessons, name=catalogue.name, kind=catalogue.kind)


def _of_studies(studies: Iterable[Study]) -> Iterator[Lesson]:
    for study in studies:
        yield from vote_lessons(study)
        yield from suggestion_lessons(study)


def _export(lessons: Iterable[Lesson], *, name: str, kind: str) -> StreamingHttpResponse:
    """The prompt is what a generator writes from: a product's title, or an ad's description."""
    is_ad = kind == TextKind.HEADLINE
    rows = (
        (subject.description if is_ad and subject.description else subject.title, chosen, rejected)
        for _, subject, chosen, rejected in lessons
    )
    saved_as = f"{slugify(name, allow_unicode=True)[:60] or 'titlelab'}-preferences.jsonl"
    return StreamingHttpResponse(
        as_jsonl(Table(("prompt", "chosen", "rejected"), in_chunks(rows))),
        content_type="application/jsonl",
        headers={
            "Content-Disposition": content_disposition_header(True, saved_as),
            "Cache-Control": "private, no-store",
        },
    )
