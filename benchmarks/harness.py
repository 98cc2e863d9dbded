"""A scratch installation and real servers, all on loopback, for benchmarks and for tests that run the whole product."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from evalsite.bootstrap import CHECKOUT

MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def find_chromium() -> str | None:
    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    return os.environ.get("TITLELAB_CHROMIUM") or next(filter(None, found), None)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def scratch_database(server: str) -> Iterator[str]:
    """The URL of a new, empty database on a PostgreSQL server."""
    import psycopg

    name = f"titlelab_scratch_{uuid.uuid4().hex[:8]}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=name).geturl()
    finally:
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def postgres_server() -> Iterator[str]:
    """DATABASE_URL's server, or else a temporary one with default settings, or "" where none is installed."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if (given := os.environ.get("DATABASE_URL", "")) or not initdb:
        yield given if given.startswith("postgres") else ""
        return
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program: str, *arguments: str) -> None:
            command = [str(Path(initdb).resolve().with_name(program)), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        call("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "-w", "-l", "log", "-o", f"-p {port} -k {folder} -h 127.0.0.1", "start")
        try:
            yield f"postgres://postgres@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def installation(*, postgres: bool = True) -> Iterator[dict[str, str]]:
    """The environment of an empty installation, which never downloads images."""
    with ExitStack() as stack:
        server = stack.enter_context(postgres_server()) if postgres else ""
        yield os.environ | {
            "DJANGO_SETTINGS_MODULE": "evalsite.settings",
            "DATABASE_URL": server and stack.enter_context(scratch_database(server)),
            "TITLELAB_DATA": stack.enter_context(tempfile.TemporaryDirectory(prefix="titlelab-")),
            "TITLELAB_SECRET_KEY": uuid.uuid4().hex,
            "TITLELAB_BASE_URL": "",
            "TITLELAB_FETCH_IMAGES": "false",
        }


@contextmanager
def django_in_process(*, postgres: bool = True) -> Iterator[dict[str, str]]:
    """Set Django up in this process on a migrated installation. Import models only inside it."""
    import django
    from django.core.management import call_command
    from django.db import connection

    with installation(postgres=postgres) as environment:
        os.environ.update(environment)
        django.setup()
        call_command("migrate", verbosity=0)
        try:
            yield environment
        finally:
            connection.close()
            if connection.vendor == "postgresql":
                connection.close_pool()  # type: ignore[attr-defined]


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    log: Path


@contextmanager
def serving(command: Sequence[str], environment: Mapping[str, str], port: int, path: str) -> Iterator[Server]:
    """Run a server until `path` answers, and afterwards stop it as Ctrl-C would."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, env=environment, cwd=CHECKOUT, stdout=log, stderr=log)
        server = Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        try:
            _await(server, path)
            yield server
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(60)


def _await(server: Server, path: str) -> None:
    direct, deadline = urllib.request.build_opener(urllib.request.ProxyHandler({})), time.monotonic() + 600
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(server.url + path, timeout=60):
            return
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


@contextmanager
def up(environment: Mapping[str, str], *, port: int = 0) -> Iterator[Server]:
    """`manage.py up`, with its workers and sweeper."""
    port = port or free_port()
    with serving([*MANAGE, "up", "--port", str(port)], environment, port, "/healthz") as server:
        yield server


@contextmanager
def gunicorn(environment: Mapping[str, str]) -> Iterator[Server]:
    """The production web server alone, with two processes."""
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "evalsite.wsgi", "--config", "python:evalsite.gunicorn"]
    with serving([*command, "-w", "2", "-b", f"127.0.0.1:{port}"], environment, port, "/healthz") as server:
        yield server


def finish_jobs() -> None:
    """Do all waiting work in this process, as the workers would."""
    from annotations.jobs.models import Queue
    from annotations.jobs.worker import work_once

    while sum(work_once(queue) for queue in Queue.values):
        pass


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(share * len(values)), len(values) - 1)]
