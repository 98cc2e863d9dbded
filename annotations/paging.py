"""Page sizes, for lists on pages and in the API."""

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.pagination import PageNumberPagination


class ApiPagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def page_of(request: HttpRequest, rows: QuerySet, *, size: int = 50, count: int | None = None) -> Page:
    """The page that `?page=` asks for; parts/pager.html shows the links. A known `count` saves counting."""
    paginator = Paginator(rows, size)
    if count is not None:
        paginator.count = count
    return paginator.get_page(request.GET.get("page"))
