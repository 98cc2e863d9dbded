from django.contrib import messages
from django.db.models import Prefetch
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotations.accounts.access import ADMINS, ANALYSTS, PUBLIC, allow, signed_in
from annotations.catalogue.models import Catalogue
from annotations.leftovers import living
from annotations.paging import page_of, window_of
from annotations.publishing import feed_urls, files, history, ids, releases
from annotations.publishing.approving import withdraw
from annotations.publishing.models import Decision, FeedUrl, Release
from annotations.publishing.platforms import SHOPS, newest_batch, platform_of
from annotations.publishing.serializers import IdMapSerializer, ReleaseSerializer
from annotations.refusals import valid


@allow(ANALYSTS)
def overview(request: HttpRequest) -> HttpResponse:
    live = Prefetch("releases", Release.objects.filter(live=True), to_attr="live_releases")
    catalogues = Catalogue.objects.filter(batches__ready=True).distinct().prefetch_related(live).order_by("-pk")
    return render(request, "publishing/overview.html", {"page": page_of(request, catalogues)})


@allow(ANALYSTS)
def catalogue(request: HttpRequest, pk: int) -> HttpResponse:
    catalogue = get_object_or_404(Catalogue, pk=pk)
    batch = newest_batch(catalogue)
    context = {
        "catalogue": catalogue,
        "batch": batch,
        "platform": platform_of(batch),
        "readiness": releases.readiness(catalogue),
        "runs": batch.runs.filter(ready=True, changed__gt=0).listed()[:10],
        "has_own_ids": ids.has_own_ids(batch),
        "id_map": ids.current_id_map(catalogue),
        "live": catalogue.releases.filter(live=True).first(),
        "page": page_of(request, catalogue.releases.select_related("created_by").order_by("-pk"), size=20),
        "feed_urls": [(each, files.FILES[each.file].label) for each in catalogue.feed_urls.order_by("pk")],
        "fetchable": feed_urls.fetchable(catalogue),
    }
    return render(request, "publishing/catalogue.html", context)


@allow(ANALYSTS)
def decisions(request: HttpRequest, pk: int) -> HttpResponse:
    catalogue, view = get_object_or_404(Catalogue, pk=pk), request.GET.get("view", "approved")
    window = window_of(history.decisions(catalogue, view=view, search=request.GET.get("search", "")), request.GET)
    context = {"catalogue": catalogue, "window": window, "view": view, "views": history.VIEWS}
    return render(request, "publishing/decisions.html", context)


@allow(ADMINS)
@require_POST
def withdraw_decision(request: HttpRequest, pk: int) -> HttpResponse:
    withdraw(decision=(decision := get_object_or_404(living(Decision), pk=pk)), user=signed_in(request))
    messages.success(request, f"Withdrawn: {decision.text}")
    return redirect("publishing:decisions", decision.catalogue_id)


@allow(ADMINS)
@require_POST
def upload_ids(request: HttpRequest, pk: int) -> HttpResponse:
    catalogue, user = get_object_or_404(Catalogue, pk=pk), signed_in(request)
    if "forget" in request.POST:
        ids.forget_ids(catalogue=catalogue, user=user)
    else:
        ids.upload_ids(catalogue=catalogue, **valid(IdMapSerializer, request.FILES), user=user)
    return redirect("publishing:catalogue", pk)


@allow(ADMINS)
@require_POST
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    given = valid(ReleaseSerializer, {"catalogue": pk, "name": request.POST.get("name", "")})
    return redirect(releases.publish(**given, user=signed_in(request)))


@allow(ANALYSTS)
def release(request: HttpRequest, pk: int) -> HttpResponse:
    release = get_object_or_404(Release, pk=pk)
    batch = newest_batch(release.catalogue)
    context = {
        "release": release,
        "catalogue": release.catalogue,
        "batch": batch,
        "platform": platform_of(batch),
        "is_shop": platform_of(batch) in SHOPS,
        "has_plain": not files.obstacle("own-file-plain", batch),
        "no_supplemental": files.obstacle("supplemental.tsv", batch),
        "no_own_file": files.obstacle("own-file", batch),
        "stale": 0 if batch == release.batch else release.title_count - files.served(release, batch).count(),
    }
    return render(request, "publishing/release.html", context)


@allow(ANALYSTS)
def download(request: HttpRequest, pk: int, name: str) -> FileResponse:
    return files.download(release=get_object_or_404(Release, pk=pk), name=name)


@allow(ADMINS)
@require_POST
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    releases.make_live(release=(release := get_object_or_404(Release, pk=pk)), user=signed_in(request))
    messages.success(request, f"{release} is live. Feed URLs serve it now; upload its files wherever you use none.")
    return redirect(release)


@allow(ADMINS)
@require_POST
def delete_release(request: HttpRequest, pk: int) -> HttpResponse:
    releases.delete_release(release=(release := get_object_or_404(Release, pk=pk)), user=signed_in(request))
    messages.success(request, "The release is deleted.")
    return redirect("publishing:catalogue", release.catalogue_id)


@allow(ADMINS)
@require_POST
@never_cache
def create_feed_url(request: HttpRequest, pk: int) -> HttpResponse:
    catalogue, file = get_object_or_404(Catalogue, pk=pk), request.POST.get("file", "")
    _, address = feed_urls.create_feed_url(catalogue=catalogue, file=file, user=signed_in(request))
    context = {"catalogue": catalogue, "address": address, "file": file, "label": files.FILES[file].label}
    return render(request, "publishing/feed_url.html", context)


@allow(ADMINS)
@require_POST
def revoke_feed_url(request: HttpRequest, pk: int) -> HttpResponse:
    feed_urls.revoke_feed_url(feed_url=(feed_url := get_object_or_404(FeedUrl, pk=pk)), user=signed_in(request))
    messages.success(request, "The address no longer works.")
    return redirect("publishing:catalogue", feed_url.catalogue_id)


@allow(PUBLIC)
@require_safe
def feed(request: HttpRequest, secret: str, name: str) -> FileResponse:
    return feed_urls.serve_feed(secret)
