"""Shows a user error as a notice on a page, or as a 400 from the API."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import exception_handler

from annotations.errors import DISK_FULL, USER_ERRORS, Refusal, is_disk_full


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            return render(request, "400.html", {"reason": DISK_FULL}, status=507)
        if not isinstance(error, USER_ERRORS):
            return None
        origin = request.headers.get("Referer", "")
        if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
            messages.error(request, str(error))
            return HttpResponseRedirect(origin)
        return render(request, "400.html", {"reason": error}, status=400)


def validated(shape: type[Serializer], data: Any) -> dict[str, Any]:
    """The data as the serializer reads it. What it refuses becomes a 400 that names the field."""
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def valid(shape: type[Serializer], data: Any) -> dict[str, Any]:
    """The same, with the first fault as a Refusal."""
    serializer = shape(data=data)
    if not serializer.is_valid():
        raise first_fault(serializer.errors)
    return serializer.validated_data


def first_fault(errors: Mapping[str, Any]) -> Refusal:
    """Of a form or a serializer."""
    name, faults = next(iter(errors.items()))
    return Refusal(f"{name.replace('_', ' ').capitalize()}: {faults[0] if isinstance(faults, list) else 'not valid.'}")


def handle_api_error(error: Exception, context: dict) -> Response | None:
    if is_disk_full(error):
        return Response({"detail": DISK_FULL}, status=507)
    if isinstance(error, USER_ERRORS):
        return Response({"detail": str(error)}, status=400)
    return exception_handler(error, context)
