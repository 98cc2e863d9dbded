"""The pages on which admins run a study."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, ANALYSTS, allow, signed_in
from annotations.accounts.views import show_links
from annotations.errors import Refusal
from annotations.generation.models import Run
from annotations.paging import page_of
from annotations.refusals import first_fault
from annotations.studies import lifecycle
from annotations.studies.controls import mark_pair
from annotations.studies.design import create_study
from annotations.studies.exclusion import set_excluded
from annotations.studies.forms import ExclusionForm, InviteForm, MarkForm, PlanForm, StudyForm
from annotations.studies.models import Pair, PairKind, Score, Seat, Study, StudyState
from annotations.studies.planning import plan_study
from annotations.studies.seats import flags, invite, review_flag, seat_rater, seats_with_progress


def _valid(form: forms.Form) -> dict:
    if not form.is_valid():
        raise first_fault(form.errors)
    return form.cleaned_data


@allow(ANALYSTS)
def studies(request: HttpRequest) -> HttpResponse:
    return render(request, "studies/list.html", {"page": page_of(request, Study.objects.listed())})


@allow(ADMINS)
def new(request: HttpRequest, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    form = StudyForm(request.POST or None, candidate=run)
    if form.is_valid():
        try:
            return redirect(create_study(candidate=run, **form.design(), user=signed_in(request)))
        except Refusal as error:
            form.add_error(None, str(error))
    return render(request, "studies/new.html", {"run": run, "form": form, "plan_form": PlanForm()})


@allow(ADMINS)
def plan(request: HttpRequest, pk: int) -> HttpResponse:
    run, form, sizes = get_object_or_404(Run, pk=pk), PlanForm(request.GET), None
    if form.is_valid():
        sizes = plan_study(
            run=run,
            difference=form.cleaned_data["difference"] / 100,
            votes_per_pair=form.cleaned_data["votes_per_pair"] or 3,
            sequential=form.cleaned_data["stop_on_verdict"],
        )
    return render(request, "studies/plan.html", {"run": run, "plan": sizes})


@allow(ANALYSTS)
def study(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study.objects.listed(), pk=pk)
    outlook = lifecycle.outlook(study) if study.state == StudyState.DRAFT else None
    return render(request, "studies/study.html", {"study": study, "outlook": outlook, "invite_form": InviteForm()})


@allow(ANALYSTS)
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    seats = seats_with_progress(study)
    counted = [seat for seat in seats if not seat.excluded]
    context = {
        "study": study,
        "seats": seats,
        "votes": sum(seat.votes for seat in counted),  # type: ignore[attr-defined]
        "planned": study.pair_count * lifecycle.planned_votes_per_pair(study),
        "short_of": max((study.votes_per_pair or 0) - len(counted), 0),
        "flags": flags(study).filter(flag_reviewed=False).count(),
    }
    return render(request, "studies/progress.html", context)


@allow(ADMINS)
@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    study, user = get_object_or_404(Study, pk=pk), signed_in(request)
    match request.POST.get("action"):
        case "open":
            lifecycle.open_study(study=study)
        case "pause":
            lifecycle.pause_study(study=study)
        case "close":
            lifecycle.close_study(study=study, by=user)
        case "rate":
            seat_rater(study=study, rater=user)
            return redirect("studies:rate", study.pk)
        case "delete":
            lifecycle.delete_study(study=study, confirmation=request.POST.get("confirmation", ""), by=user)
            messages.success(request, f"{study} is deleted.")
            return redirect("studies:list")
    return redirect(study)


@allow(ADMINS)
@require_POST
def invite_raters(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    return show_links(request, invite(study=study, **_valid(InviteForm(request.POST))), back=study.get_absolute_url())


@allow(ADMINS)
def seat(request: HttpRequest, pk: int) -> HttpResponse:
    seat = get_object_or_404(Seat, pk=pk)
    if request.method != "POST":
        return render(request, "studies/seat.html", {"seat": seat})
    set_excluded(seat=seat, **_valid(ExclusionForm(request.POST)), by=signed_in(request))
    return redirect(seat.study)


@allow(ADMINS)
def pairs(request: HttpRequest, pk: int) -> HttpResponse:
    study, text = get_object_or_404(Study, pk=pk), request.GET.get("q", "").replace("\0", "")
    kinds = [PairKind.GOLD, PairKind.PRACTICE] if "marked" in request.GET else [PairKind.REAL]
    rows = study.pairs.filter(kind__in=kinds, baseline__isnull=False).select_related("baseline", "image")
    if text:
        rows = rows.filter(Q(baseline_title__icontains=text) | Q(sku=text))
    context = {"study": study, "page": page_of(request, rows.order_by("turn"), size=20), "scores": Score.choices}
    return render(request, "studies/pairs.html", context)


@allow(ADMINS)
@require_POST
def mark(request: HttpRequest, pk: int) -> HttpResponse:
    mark_pair(pair=(pair := get_object_or_404(Pair, pk=pk)), **_valid(MarkForm(request.POST)))
    messages.success(request, f"“{pair.candidate_title}” is now a {pair.kind} pair.")
    return redirect(f"{reverse('studies:pairs', args=[pair.study_id])}?{request.GET.urlencode()}")


@allow(ADMINS)
def flagged(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    return render(request, "studies/flags.html", {"study": study, "page": page_of(request, flags(study))})


@allow(ADMINS)
@require_POST
def review(request: HttpRequest, pk: int, flag: int) -> HttpResponse:
    review_flag(flag=get_object_or_404(flags(get_object_or_404(Study, pk=pk)), pk=flag))
    return redirect("studies:flags", pk)
