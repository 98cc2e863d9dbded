from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotations.accounts.access import ADMINS, ANALYSTS, allow, signed_in
from annotations.catalogue.models import Catalogue
from annotations.errors import Refusal
from annotations.learning.downloads import export_catalogue, export_study
from annotations.learning.forms import RetrainingForm
from annotations.learning.lessons import Source
from annotations.learning.models import Retraining
from annotations.learning.retrainings import prospect, start_retraining
from annotations.studies.models import PairKind, Study

EXAMPLES = 5
NOTICEABLE = 1.0
"""A change of weight, in log-odds, that is worth telling."""
HABITS = {
    "type_before_brand": "puts the product type before the brand",
    "brand_first": "opens with the brand",
    "type_early": "brings the product type forward",
    "attributes_in_view": "brings attributes into view",
    "filler_in_view": "leaves promotional words in view",
    "changed": "changes a title at all",
}


@allow(ANALYSTS)
@require_safe
def learn(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    ahead, form = prospect(study), RetrainingForm()
    if not ahead.trains_anew:
        del form.fields["minutes"]
    retrainings = (
        Retraining.objects.filter(catalogue=study.batch.catalogue_id).defer("held_out", "taught").order_by("-pk")
    )
    context = {
        "study": study,
        "prospect": ahead,
        "lessons": _labelled(ahead.lessons),
        "form": form,
        "retrainings": retrainings.select_related("generator", "old", "comparison", "job"),
    }
    return render(request, "learning/learn.html", context)


@allow(ADMINS)
@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    study, form = get_object_or_404(Study, pk=pk), RetrainingForm(request.POST)
    if not form.is_valid():
        raise Refusal("Give a number of minutes, and a name of at most 200 characters.")
    given = {name: value for name, value in form.cleaned_data.items() if value is not None}
    return redirect(start_retraining(study=study, **given, user=signed_in(request)))


@allow(ANALYSTS)
def retraining(request: HttpRequest, pk: int) -> HttpResponse:
    retraining = get_object_or_404(Retraining.objects.defer("taught"), pk=pk)
    shifts = {
        habit: after - before for name, (before, after) in retraining.weights.items() if (habit := HABITS.get(name))
    }
    context: dict[str, Any] = {
        "retraining": retraining,
        "lessons": _labelled(retraining.lessons),
        "shifts": sorted(
            ((habit, shift) for habit, shift in shifts.items() if abs(shift) >= NOTICEABLE),
            key=lambda each: -abs(each[1]),
        ),
    }
    if retraining.comparison:
        context["examples"] = retraining.comparison.pairs.filter(kind=PairKind.REAL).order_by("-turn")[:EXAMPLES]
    return render(request, "learning/retraining.html", context)


@allow(ANALYSTS)
def study_preferences(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return export_study(get_object_or_404(Study, pk=pk))


@allow(ANALYSTS)
def catalogue_preferences(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return export_catalogue(get_object_or_404(Catalogue, pk=pk))


def _labelled(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(source.label, counts[source]) for source in Source if source in counts]
