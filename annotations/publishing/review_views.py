from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, ANALYSTS, allow, signed_in
from annotations.errors import Refusal
from annotations.publishing.approving import HELD_BACK, decide, decide_all, rewrite_the_rest
from annotations.publishing.evidence import studies_of
from annotations.publishing.proposals import ONLY, PAGE_SIZE, STATES, Review
from annotations.publishing.query import review_of, selection_of
from annotations.publishing.serializers import BulkRequest, DecisionRequest, ReviewQuery, SearchQuery
from annotations.refusals import valid
from annotations.studies.models import Study

SEARCH_SECONDS = 0.05  # then the page shows what there is, and asks for more


@allow(ANALYSTS)
def review(request: HttpRequest, pk: int) -> HttpResponse:
    query = valid(ReviewQuery, {"state": "waiting"} | request.GET.dict())
    review = review_of(pk, query)
    run = review.run
    context = {"review": review, "run": run, "catalogue": run.batch.catalogue, "query": query, "states": STATES}
    if run.ready:
        context["counts"] = review.counts()
        if "HX-Request" in request.headers:
            return render(request, "publishing/counts.html", context)
        context |= _found(review, query, room=PAGE_SIZE)
        bulk = run.rulings.filter(selection__isnull=False).select_related("job").order_by("pk").last()
        context |= {
            "onlys": ONLY,
            "has_confidence": run.rewrites.filter(confidence__isnull=False).exists(),
            "studies": studies_of(run),
            "is_newest": run.batch == run.batch.catalogue.newest_batch(),
            "bulk": bulk,
            "held": [(bulk.outcome[key], why) for key, why in HELD_BACK.items() if bulk and key in bulk.outcome],
        }
    return render(request, "publishing/review.html", context)


@allow(ANALYSTS)
def search(request: HttpRequest, pk: int) -> HttpResponse:
    """More rows for a page whose filter has found few so far."""
    review = review_of(pk, query := valid(SearchQuery, request.GET))
    context = {"review": review, "run": review.run, "query": query}
    return render(request, "publishing/found.html", context | _found(review, query, room=query["room"]))


def _found(review: Review, query: dict[str, Any], *, room: int) -> dict[str, Any]:
    rows, following = review.page(selection_of(query), after=query["after"], size=room, seconds=SEARCH_SECONDS)
    room -= len(rows)
    read = following and (following - review.ids.start) / len(review.ids)
    return {"rows": rows, "following": following, "room": room, "is_empty": room == PAGE_SIZE, "share_read": read}


@allow(ADMINS)
@require_POST
def decide_one(request: HttpRequest, pk: int) -> HttpResponse:
    """Answers with the row as it now stands."""
    review = review_of(pk, valid(ReviewQuery, request.GET))
    sku, edit = request.POST.get("id", "").replace("\0", ""), request.POST.get("text")
    context: dict[str, object] = {"review": review, "run": review.run}
    try:
        given = valid(DecisionRequest, request.POST.dict() | {"texts": [] if edit is None else edit.split("\n")})
        ruling = decide(review=review, sku=sku, action=given["action"], texts=given["texts"], user=signed_in(request))
        context["left"] = sum(ruling.outcome.values()) - ruling.outcome["decided"]
    except Refusal as error:
        context |= {"error": error, "draft": edit}
    if not (family := review.family(sku)):
        raise Http404
    return render(request, "publishing/proposal.html", context | {"row": review.to_show(family)[0]})


@allow(ADMINS)
@require_POST
def decide_many(request: HttpRequest, pk: int) -> HttpResponse:
    query = valid(BulkRequest, request.POST)
    review = review_of(pk, query)
    decide_all(review=review, action=query["action"], selection=selection_of(query), user=signed_in(request))
    return redirect(reverse("publishing:review", args=[pk], query={"study": review.study.pk} if review.study else None))


@allow(ADMINS)
@require_POST
def rest(request: HttpRequest, pk: int) -> HttpResponse:
    run = rewrite_the_rest(study=get_object_or_404(Study, pk=pk), user=signed_in(request))
    tested = run.ready and studies_of(run).filter(pk=pk).exists()
    return redirect(reverse("publishing:review", args=[run.pk], query={"study": pk} if tested else None))
