"""Table rows as JSON lines, which either database can write and read."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import orjson
from django.apps.registry import Apps
from django.db import connection
from django.db.models import Field, JSONField, Model

from annotations.bulk import in_chunks, insert_rows
from annotations.leftovers import living

CHUNK = 5000


def stored_models(apps: Apps) -> list[type[Model]]:
    """Sessions and counts of failed sign-ins are left out."""
    return list(apps.get_app_config("annotations").get_models(include_auto_created=True))


@contextmanager
def snapshot() -> Iterator[None]:
    """One unchanging view of every table, which holds up no writer."""
    with connection.cursor() as cursor:
        # Not `atomic()`: on SQLite that takes the write lock.
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")  # the view starts at the first read
            cursor.fetchall()
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump_table(model: type[Model], file: IO[bytes]) -> int:
    """The column names, then a line for each row. Returns the number of rows."""
    names = [field.attname for field in model._meta.concrete_fields if not field.generated]
    file.write(orjson.dumps(names) + b"\n")
    rows, count = living(model).order_by("pk").values_list(*names).iterator(CHUNK), 0
    for chunk in in_chunks(rows, CHUNK):
        file.write(b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in chunk))
        count += len(chunk)
    return count


def load_table(model: type[Model], file: IO[bytes]) -> None:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in orjson.loads(file.readline())]
    converters = {at: convert for at, field in enumerate(fields) if (convert := _converter(field))}

    def rows() -> Iterator[list[Any]]:
        for line in file:
            row = orjson.loads(line)
            for at, convert in converters.items():
                if row[at] is not None:
                    row[at] = convert(row[at])
            yield row

    insert_rows(model, [str(field.column) for field in fields], rows())


def _converter(field: Field) -> Callable[[Any], Any] | None:
    if isinstance(field, JSONField):
        return json.dumps
    if field.get_internal_type() in ("DateTimeField", "DateField", "UUIDField"):
        return lambda value: field.get_db_prep_save(field.to_python(value), connection)
    return None
