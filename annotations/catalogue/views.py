from django.conf import settings
from django.contrib import messages
from django.db.models import Prefetch
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.accounts.access import ADMINS, ANALYSTS, allow, signed_in
from annotations.catalogue import browsing
from annotations.catalogue.forms import ReadingForm, UploadForm
from annotations.catalogue.images import count_images, preview_thumbnail, retry_images
from annotations.catalogue.models import Batch, Catalogue, ChangeKind
from annotations.catalogue.pictures import picture_response
from annotations.catalogue.removal import delete_batch, delete_catalogue
from annotations.catalogue.uploads import choose_reading, confirm_batch, import_file
from annotations.errors import USER_ERRORS
from annotations.paging import page_of, window_of

_PROBLEMS_SHOWN = 20


@allow(ANALYSTS)
def catalogues(request: HttpRequest) -> HttpResponse:
    batches = Batch.objects.select_related("job").defer("preview").order_by("-pk")
    rows = Catalogue.objects.prefetch_related(Prefetch("batches", batches[:50], "latest")).order_by("-pk")
    return render(request, "catalogue/list.html", {"page": page_of(request, rows, size=20)})


@allow(ADMINS)
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(initial=request.GET.dict())
    if request.method == "POST" and (form := UploadForm(request.POST, request.FILES)).is_valid():
        try:
            return redirect(import_file(user=signed_in(request), preview=True, **form.cleaned_data))
        except USER_ERRORS as error:
            form.add_error(None, str(error))
    return render(request, "catalogue/upload.html", {"form": form}, status=400 if form.errors else 200)


@allow(ANALYSTS)
def batch(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch.objects.select_related("catalogue", "job", "images_job"), pk=pk)
    if not batch.ready:
        if batch.preview and not batch.confirmed and signed_in(request).is_admin:
            return _preview(request, batch, ReadingForm(batch))
        return render(request, "catalogue/waiting.html", {"batch": batch})
    search = request.GET.get("q", "").strip()
    images = count_images(batch)
    context = {
        "batch": batch,
        "search": search,
        "window": window_of(browsing.search_products(batch, search), request.GET),
        "images": images,
        "downloads_on": settings.FETCH_IMAGES,
        "problems": list(browsing.problems_of(batch, _PROBLEMS_SHOWN)),
        "problem_count": batch.problems.count() + images["failed"],
    }
    return render(request, "catalogue/batch.html", context)


def _preview(request: HttpRequest, batch: Batch, form: ReadingForm) -> HttpResponse:
    context = {"batch": batch, "preview": batch.preview, "form": form, "downloads_on": settings.FETCH_IMAGES}
    return render(request, "catalogue/preview.html", context, status=400 if form.errors else 200)


@allow(ADMINS)
@require_POST
def reading(request: HttpRequest, pk: int) -> HttpResponse:
    """Both of the preview's buttons. Corrections are always shown before they are imported."""
    batch = get_object_or_404(Batch, pk=pk)
    if batch.confirmed or not batch.preview:
        return redirect(batch)
    form = ReadingForm(batch, request.POST, request.FILES)
    if not form.is_valid():
        return _preview(request, batch, form)
    if form.has_changed():
        choose_reading(batch=batch, choices=form.chosen(), taxonomy=form.cleaned_data["taxonomy"])
        if "confirm" in request.POST:
            messages.info(request, "Here is the preview with your changes. Import it if it looks right.")
    elif "confirm" in request.POST:
        imported = confirm_batch(batch=batch, user=signed_in(request))
        if imported.pk != pk:
            messages.info(request, "That file is already this catalogue's newest batch, so nothing was added.")
        return redirect(imported)
    return redirect(batch)


@allow(ADMINS)
@require_POST
def reopen(request: HttpRequest, pk: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk)
    choose_reading(batch=batch, choices=batch.choices)
    return redirect(batch)


@allow(ADMINS)
def preview_picture(request: HttpRequest, pk: int, position: int) -> HttpResponse:
    """The browser never loads a feed's own links. The server fetches them, guarded, and checks the image."""
    batch = get_object_or_404(Batch, pk=pk)
    first = batch.preview.get("first", [])
    if position >= len(first):
        raise Http404
    if thumbnail := preview_thumbnail(batch, first[position]["image"]):
        return HttpResponse(thumbnail, "image/jpeg", headers={"Cache-Control": "private, max-age=600"})
    return redirect(f"{settings.STATIC_URL}catalogue/no-picture.svg")


@allow(ANALYSTS)
def changes(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=pk, ready=True, changes__isnull=False)
    if kind not in ChangeKind.values:
        raise Http404
    window = window_of(batch.changed_products.filter(kind=kind), request.GET)
    return render(request, "catalogue/changes.html", {"batch": batch, "kind": ChangeKind(kind), "window": window})


@allow(ANALYSTS)
def problems(request: HttpRequest, pk: int) -> HttpResponseBase:
    return browsing.problems_download(get_object_or_404(Batch, pk=pk, ready=True))


@allow(ANALYSTS)
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    return browsing.original_download(get_object_or_404(Batch.objects.exclude(file=""), pk=pk))


@allow(ADMINS)
@require_POST
def retry_pictures(request: HttpRequest, pk: int) -> HttpResponse:
    retry_images(batch=(batch := get_object_or_404(Batch, pk=pk)), user=signed_in(request))
    return redirect(batch)


@allow(ADMINS)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    delete_batch(batch=(batch := get_object_or_404(Batch, pk=pk)), user=signed_in(request))
    messages.success(request, f"{batch} was deleted.")
    return redirect("catalogue:list")


@allow(ADMINS)
@require_POST
def delete_empty_catalogue(request: HttpRequest, pk: int) -> HttpResponse:
    delete_catalogue(catalogue=get_object_or_404(Catalogue, pk=pk, batches=None), user=signed_in(request))
    return redirect("catalogue:list")


@allow(ANALYSTS)
def picture(request: HttpRequest, digest: str, size: str = "card") -> HttpResponse:
    return picture_response(digest, size)
