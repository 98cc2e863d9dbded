"""The voting page and its pictures."""

import uuid

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from annotations.accounts.access import EVERYONE, allow, signed_in
from annotations.catalogue.pictures import picture_response
from annotations.studies.dealing import HAND
from annotations.studies.models import Assignment, Study
from annotations.studies.rating_api import MAX_COMMENT, MAX_SUGGESTION


@allow(EVERYONE)
@never_cache
@ensure_csrf_cookie
def rate(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk, seats__rater=signed_in(request))
    limits = {"refill": HAND // 2, "comment": MAX_COMMENT, "suggestion": MAX_SUGGESTION}
    return render(request, "studies/rate.html", {"study": study, "limits": limits})


@allow(EVERYONE)
def picture(request: HttpRequest, token: uuid.UUID, size: str) -> HttpResponseBase:
    own = Assignment.objects.filter(seat__rater=signed_in(request)).exclude(picture="")
    return picture_response(get_object_or_404(own.only("picture"), token=token).picture, size)
