"""Programs that benchmarks start on loopback, and may kill."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
import psycopg

from annotations.errors import Refusal


class Service:
    def __init__(self, command: Sequence[Any], **options: Any) -> None:
        self.command, self.options = list(map(str, command)), {"stdout": subprocess.DEVNULL, **options}

    def __enter__(self) -> "Service":
        self.process = subprocess.Popen(self.command, **self.options)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.kill()

    def kill(self) -> None:
        """`kill -9`, with its children."""
        if self.process.poll() is None:
            root = psutil.Process(self.process.pid)
            family = [root, *root.children(recursive=True)]
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            self.process.wait()

    def keep_running(self) -> None:
        """Start it again if it has ended, as Docker's restart policy would."""
        if self.process.poll() is not None:
            self.__enter__()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(*names: str) -> str:
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise Refusal(f"This benchmark needs {' or '.join(names)} on PATH.")


def until(attempt: Callable[[], Any], seconds: float = 300) -> Any:
    """The first true result, while a service starts."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, psycopg.OperationalError):
            if result := attempt():
                return result
        time.sleep(0.1)
    raise TimeoutError(f"Still waiting after {seconds} s.")


def _initdb() -> Path | None:
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve() if found else None


@contextmanager
def own_postgres() -> Iterator[tuple[Service, str]]:
    """A temporary server with default settings, and its URL."""
    initdb = _initdb() or Path(program("initdb"))
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options: dict[str, Any] = {"cwd": folder, "user": user, "stdout": subprocess.DEVNULL}
        flags = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, "-D", "data", *flags], check=True, **options)
        port = free_port()
        command = [initdb.with_name("postgres"), "-D", "data", "-p", port, "-k", folder, "-h", "127.0.0.1"]
        with Service(command, stderr=subprocess.DEVNULL, **options) as server:
            url = f"postgres://postgres@127.0.0.1:{port}/postgres"
            until(lambda: psycopg.connect(url)).close()
            yield server, url


@contextmanager
def postgres_server() -> Iterator[str]:
    """DATABASE_URL's server, or else a temporary one, or "" where none is installed."""
    if (given := os.environ.get("DATABASE_URL", "")) or not _initdb():
        yield given if given.startswith("postgres") else ""
    else:
        with own_postgres() as (_, url):
            yield url


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """The URL of a new, empty database on a PostgreSQL server."""
    name = f"titlelab_scratch_{uuid.uuid4().hex[:8]}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=name).geturl()
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def own_broker() -> Iterator[tuple[Service, str]]:
    port = free_port()
    with Service(
        [program("valkey-server", "redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    ) as server:
        yield server, f"redis://127.0.0.1:{port}/0"
