"""Files that pages and the API send."""

from collections.abc import Iterable
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from rest_framework.exceptions import NotAcceptable
from rest_framework.negotiation import DefaultContentNegotiation

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xml": "application/xml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "tex": "application/x-tex",
    "md": "text/markdown; charset=utf-8",
    "svg": "image/svg+xml",
    "html": "text/html; charset=utf-8",
}
PRIVATE = {"Cache-Control": "private, no-store"}


def file_name(subject: str, name: str) -> str:
    return f"{slugify(subject, allow_unicode=True)[:60] or 'titlelab'}-{name}"


def attachment(content: Iterable[bytes], saved_as: str) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, saved_as), **PRIVATE}
    return StreamingHttpResponse(content, content_type=CONTENT_TYPES[saved_as.rpartition(".")[2]], headers=headers)


class AnyAccept(DefaultContentNegotiation):
    """A download's address says its format, so `Accept: text/csv` is no reason to refuse it."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        try:
            return super().select_renderer(request, renderers, format_suffix)
        except NotAcceptable:
            return renderers[0], renderers[0].media_type
