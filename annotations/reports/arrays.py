"""Reads integer columns into arrays without making a Python object for each row."""

from typing import Any

import numpy as np
from django.db.models import Aggregate, Case, Count, Expression, F, Q, QuerySet, TextField, When

from annotations.stats.votes import Integers


class Joined(Aggregate):
    """A whole column as one comma-separated string."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')", **context)


def integer_columns(rows: QuerySet, *columns: str | Expression) -> list[Integers]:
    """The columns, which must hold no null, as parallel arrays in no particular order."""
    joined = rows.aggregate(**{f"column_{number}": Joined(column) for number, column in enumerate(columns)})
    return [np.fromstring(text or "", dtype=np.int64, sep=",") for text in joined.values()]


def ids_by_value(rows: QuerySet, value: Expression | F) -> tuple[list[Any], Integers, Integers]:
    """The distinct values, how many rows have each, and the rows' ids in that order."""
    groups = list(rows.values_list(value).annotate(rows=Count("*"), ids=Joined("pk")))
    ids = np.fromstring(",".join([group[2] for group in groups]), dtype=np.int64, sep=",")
    return [group[0] for group in groups], np.array([group[1] for group in groups], dtype=np.int64), ids


def one_if(**condition: Any) -> Case:
    return Case(When(Q(**condition), then=1), default=0)


def positions(of: Integers, among: Integers) -> Integers:
    """Where each id stands in the sorted ids `among`."""
    if not len(among):
        return of
    table = np.zeros(among[-1] - among[0] + 1, dtype=np.int64)
    table[among - among[0]] = np.arange(len(among))
    return table[of - among[0]]
