from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from annotations.accounts.access import ANALYSTS, allow
from annotations.paging import page_of
from annotations.reports import downloads
from annotations.reports.breakdowns import MOST_GROUPS_SHOWN, TAG, break_down, dimensions, judged
from annotations.reports.browser import VIEWS, PairList
from annotations.reports.content import raters_content, report_content
from annotations.reports.history import opened_studies, outings
from annotations.reports.query import chosen_baseline, study_or_404, wants_pseudonyms
from annotations.reports.raters import tally_for_raters
from annotations.reports.tally import Tally


@allow(ANALYSTS)
def report(request: HttpRequest, pk: int) -> HttpResponse:
    pseudonyms = wants_pseudonyms(request.GET)
    content = report_content(Tally(study_or_404(pk)), pseudonyms=pseudonyms)
    return render(request, "reports/report.html", content | {"pseudonyms": pseudonyms, "offers": downloads.OFFERS})


@allow(ANALYSTS)
def breakdown(request: HttpRequest, pk: int) -> HttpResponse:
    tally = Tally(study_or_404(pk))
    baseline, by = chosen_baseline(tally, request.GET), request.GET.get("by", "category")
    groups = break_down(tally, baseline, by)
    content = {
        "study": tally.study,
        "baselines": tally.baselines,
        "baseline": baseline,
        "dimensions": dimensions(tally.study).items(),
        "by": by,
        "by_tag": by == TAG,
        "sequential": tally.pooled.sequential,
        "judged": len(judged(groups)),
        "harmed": [group.name for group in judged(groups) if group.verdict == "worse"],
        "page": Paginator(groups, MOST_GROUPS_SHOWN).get_page(request.GET.get("page")),
    }
    return render(request, "reports/breakdown.html", content)


@allow(ANALYSTS)
def pairs(request: HttpRequest, pk: int) -> HttpResponse:
    tally = Tally(study_or_404(pk))
    baseline, view = chosen_baseline(tally, request.GET), request.GET.get("view", "all")
    found = PairList(tally, baseline, view)
    content = {
        "study": tally.study,
        "baselines": tally.baselines,
        "baseline": baseline,
        "view": view,
        "views": [(name, label, found.sizes[name]) for name, label in VIEWS.items()],
        "page": Paginator(found, 25).get_page(request.GET.get("page")),
    }
    return render(request, "reports/pairs.html", content)


@allow(ANALYSTS)
def raters(request: HttpRequest, pk: int) -> HttpResponse:
    content = raters_content(tally_for_raters(study_or_404(pk)), pseudonyms=wants_pseudonyms(request.GET))
    return render(request, "reports/raters.html", content)


@allow(ANALYSTS)
def download(request: HttpRequest, pk: int, name: str) -> StreamingHttpResponse:
    return downloads.download(study=study_or_404(pk), name=name, query=request.GET)


@allow(ANALYSTS)
def history(request: HttpRequest) -> HttpResponse:
    page = page_of(request, opened_studies(), size=20)
    return render(request, "reports/history.html", {"page": page, "outings": outings(page)})
