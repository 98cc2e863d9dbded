"""What a review's query parameters name, for the page and the API alike."""

from typing import Any

from django.shortcuts import get_object_or_404

from annotations.errors import Refusal
from annotations.generation.models import Run
from annotations.publishing.evidence import studies_of
from annotations.publishing.proposals import Review, Selection


def review_of(pk: int, query: dict[str, Any]) -> Review:
    run = get_object_or_404(Run.objects.select_related("batch__catalogue", "generator", "job"), pk=pk)
    studies = studies_of(run)
    if not query.get("study"):
        return Review(run, studies.first())
    study = studies.filter(pk=query["study"]).first()
    if not study and run.ready:
        raise Refusal(
            "That study has not been opened, or did not test this version of this generator on this catalogue."
        )
    return Review(run, study)


def selection_of(query: dict[str, Any]) -> Selection:
    return Selection(query["state"], query["only"], query["search"], query["confidence"])
