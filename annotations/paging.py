"""Long lists a page at a time, on pages and in the API."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.pagination import PageNumberPagination

PAGE_SIZE = 50


class ApiPagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def page_of(request: HttpRequest, rows: QuerySet, *, size: int = PAGE_SIZE, count: int | None = None) -> Page:
    """The page that `?page=` asks for; parts/pager.html shows the links. A known `count` saves counting."""
    paginator = Paginator(rows, size)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))


@dataclass(frozen=True)
class Window:
    """A page of rows, and the keys for `?before=` and `?after=` where there is more on that side."""

    rows: list[Any]
    before: int | None
    after: int | None


def window_of(rows: QuerySet, query: Mapping[str, Any]) -> Window:
    """A page that needs no count; parts/window.html shows the links."""
    before, after = (_key(query.get(name, "")) for name in ("before", "after"))
    if before:
        found = list(rows.filter(pk__lt=before).order_by("-pk")[: PAGE_SIZE + 1])
        page = found[:PAGE_SIZE][::-1]
        earlier, later = len(found) > PAGE_SIZE, True
    else:
        found = list(rows.filter(pk__gt=after).order_by("pk")[: PAGE_SIZE + 1])
        page = found[:PAGE_SIZE]
        earlier, later = bool(after), len(found) > PAGE_SIZE
    return Window(page, page[0].pk if page and earlier else None, page[-1].pk if page and later else None)


def _key(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else 0
