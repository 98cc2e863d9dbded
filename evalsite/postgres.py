from typing import Any, Self

import psycopg


class Connection(psycopg.Connection):
    @classmethod
    def connect(cls, *args: Any, **options: Any) -> Self:
        connection = super().connect(*args, **options)
        # Compiling a query takes PostgreSQL longer than running ours. Poolers refuse this as a startup option.
        connection.execute("SET jit = off")
        return connection
