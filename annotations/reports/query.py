"""The query parameters that the report's pages and API share."""

from django.http import Http404, QueryDict
from django.shortcuts import get_object_or_404
from rest_framework.fields import BooleanField

from annotations.errors import Refusal
from annotations.reports.tally import Tally
from annotations.studies.models import Baseline, Study


def study_or_404(pk: int) -> Study:
    return get_object_or_404(Study.objects.select_related("batch", "candidate__generator"), pk=pk)


def wants_pseudonyms(query: QueryDict) -> bool:
    """A value that is not understood is refused, since taking it for no would give the names away."""
    value = query.get("pseudonyms", "false").lower()
    if value not in BooleanField.TRUE_VALUES | BooleanField.FALSE_VALUES:
        raise Refusal("Give pseudonyms=true or pseudonyms=false.")
    return value in BooleanField.TRUE_VALUES


def chosen_baseline(tally: Tally, query: QueryDict) -> Baseline:
    """The baseline with the id or name given, or else the study's first."""
    wanted = query.get("baseline", "")
    for baseline, name in tally.baselines.items():
        if wanted in ("", str(baseline.pk), name):
            return baseline
    raise Http404("The study has no such baseline.")
