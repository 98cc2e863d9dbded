"""The stored web copies of images."""

from collections.abc import Mapping

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpResponse

from annotations.catalogue.imaging import SIZES
from annotations.catalogue.models import BatchImage, Picture


def _path(digest: str, size: str) -> str:
    return f"pictures/{digest[:2]}/{digest}-{size}.jpg"


def store_copies(digest: str, copies: Mapping[str, bytes]) -> None:
    """Files come before their Picture row, so any that are already there were left by a worker that died."""
    for size, data in copies.items():
        default_storage.delete(_path(digest, size))
        default_storage.save(_path(digest, size), ContentFile(data))


def picture_response(digest: str, size: str) -> HttpResponse:
    """For a view that has checked access. `size` is "thumb", "card" or "large"."""
    if size not in SIZES:
        raise Http404
    try:
        with default_storage.open(_path(digest, size)) as file:
            response = HttpResponse(file.read(), content_type="image/jpeg")
    except FileNotFoundError:
        raise Http404 from None
    response["Cache-Control"] = "private, max-age=86400, immutable"
    return response


def delete_unused_pictures() -> None:
    used = BatchImage.objects.filter(picture=OuterRef("pk"))
    unused = Picture.objects.filter(~Exists(used))
    while digests := list(unused.values_list("pk", flat=True)[:500]):
        unused.filter(pk__in=digests).delete()
        for digest in set(digests) - set(Picture.objects.filter(pk__in=digests).values_list("pk", flat=True)):
            for size in SIZES:
                default_storage.delete(_path(digest, size))
