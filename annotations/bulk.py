"""Writes and removes many rows at the database's own speed, about ten times that of `bulk_create`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

Item = TypeVar("Item")
_DELETED_AT_ONCE = 10_000


def in_chunks(items: Iterable[Item], size: int = 1000) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def insert_rows(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows hold text, numbers, booleans and None, with JSON already as text. No default is filled in."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", rows)  # type: ignore[arg-type]


def delete_rows(rows: QuerySet) -> None:
    """In short transactions, so that votes never wait behind it."""
    while rows.model.objects.filter(pk__in=rows.values("pk")[:_DELETED_AT_ONCE]).delete()[0]:
        pass


def refresh_statistics(model: type[Model], *columns: str) -> None:
    """PostgreSQL plans as if a newly filled batch or study were empty until it has looked at the table again."""
    if connection.vendor == "postgresql":
        quote = connection.ops.quote_name
        only = f"({', '.join(map(quote, columns))})" if columns else ""
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {quote(model._meta.db_table)} {only}")
