"""Lessons as preference pairs, to tune a model elsewhere."""

from collections.abc import Iterable, Iterator
from itertools import chain

from django.http import StreamingHttpResponse

from annotations.bulk import in_chunks
from annotations.catalogue.models import Catalogue, TextKind
from annotations.downloads import attachment, file_name
from annotations.exports import Table, as_jsonl
from annotations.learning.costs import cost_lessons
from annotations.learning.evidence import opened_studies
from annotations.learning.lessons import Lesson
from annotations.learning.votes import suggestion_lessons, vote_lessons
from annotations.studies.models import Study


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
    table = Table(("prompt", "chosen", "rejected"), in_chunks(rows))
    return attachment(as_jsonl(table), file_name(name, "preferences.jsonl"))
