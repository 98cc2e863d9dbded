from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, ANALYSTS, allow, signed_in
from annotations.catalogue.models import Catalogue
from annotations.experiments import downloads, lifecycle, printout
from annotations.experiments.groups import coverage_in_words
from annotations.experiments.models import Experiment, Period
from annotations.experiments.reports import add_report, current_report
from annotations.experiments.serializers import AdReportSerializer, ExperimentSerializer, MoveSerializer
from annotations.experiments.splitting import GROUPS, label_of
from annotations.feeds.ad_reports import COLUMNS
from annotations.paging import page_of
from annotations.publishing.ids import lacks_ids
from annotations.publishing.platforms import free_label_slots, newest_batch
from annotations.publishing.releases import publishable
from annotations.refusals import valid

MAPPABLE = [name for name in COLUMNS if name != "day"]


@allow(ANALYSTS)
def experiments(request: HttpRequest, pk: int) -> HttpResponse:
    catalogue = get_object_or_404(Catalogue, pk=pk)
    batch = newest_batch(catalogue)
    context = {
        "catalogue": catalogue,
        "page": page_of(request, catalogue.experiments.defer("results").order_by("-pk")),
        "approved": publishable(batch).count(),
        "slots": free_label_slots(batch)[::-1],
        "lacks_ids": lacks_ids(batch),
    }
    return render(request, "experiments/list.html", context)


@allow(ADMINS)
@require_POST
def create(request: HttpRequest, pk: int) -> HttpResponse:
    filled = {name: value for name, value in (request.POST.dict() | request.FILES.dict()).items() if value}
    given = valid(ExperimentSerializer, filled | {"catalogue": pk})
    return redirect(lifecycle.create_experiment(**given, user=signed_in(request)))


@allow(ANALYSTS)
def experiment(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=pk)
    periods = []
    for period in (Period.FIRST, Period.SECOND):
        report = current_report(experiment, period)
        latest = experiment.reports.filter(period=period).order_by("pk").last()
        periods.append((period, report, report and coverage_in_words(report.coverage), latest and latest.job))
    context = {
        "experiment": experiment,
        "catalogue": experiment.catalogue,
        "groups": [(group, label_of(experiment, group), experiment.balance.get(group)) for group in GROUPS],
        "periods": periods,
        "mappable": MAPPABLE,
        "lacks_ids": lacks_ids(newest_batch(experiment.catalogue)),
        "sections": experiment.results and list(printout.sections(experiment.results)),
        "method": printout.METHOD,
    }
    return render(request, "experiments/experiment.html", context)


@allow(ADMINS)
@require_POST
def move(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=pk)
    lifecycle.move_experiment(
        experiment=experiment, stage=valid(MoveSerializer, request.POST)["to"], user=signed_in(request)
    )
    return redirect(experiment)


@allow(ADMINS)
@require_POST
def upload_report(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment, pk=pk)
    mapping = {name: request.POST[name] for name in MAPPABLE if request.POST.get(name)}
    given = valid(
        AdReportSerializer, {"period": request.POST.get("period"), "mapping": mapping, **request.FILES.dict()}
    )
    add_report(experiment=experiment, **given, user=signed_in(request))
    return redirect(experiment)


@allow(ANALYSTS)
def download(request: HttpRequest, pk: int, name: str) -> StreamingHttpResponse:
    return downloads.download(experiment=get_object_or_404(Experiment, pk=pk), name=name)


@allow(ADMINS)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    lifecycle.delete_experiment(
        experiment=(experiment := get_object_or_404(Experiment, pk=pk)), user=signed_in(request)
    )
    messages.success(request, "The experiment is deleted.")
    return redirect("experiments:list", experiment.catalogue_id)
