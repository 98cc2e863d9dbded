"""A scratch installation and real servers, all on loopback, for benchmarks and for tests that run the whole product."""

import os
import shutil
import signal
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
from typing import Any

from benchmarks.services import free_port, postgres_server, scratch_database
from evalsite.bootstrap import CHECKOUT

MANAGE = [sys.executable, str(CHECKOUT / "manage.py")]
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def find_chromium() -> str | None:
    found = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    return os.environ.get("TITLELAB_CHROMIUM") or next(filter(None, found), None)


@contextmanager
def installation(*, postgres: bool = True) -> Iterator[dict[str, str]]:
    """The environment of an empty installation, which never downloads images."""
    with ExitStack() as stack:
        server = stack.enter_context(postgres_server()) if postgres else ""
        yield os.environ | {
            "DJANGO_SETTINGS_MODULE": "evalsite.settings",
            "DATABASE_URL": server and stack.enter_context(scratch_database(server)),
            "TITLELAB_DATA": stack.enter_context(tempfile.TemporaryDirectory(prefix="titlelab-")),
            "TITLELAB_SECRET_KEY": uuid.uuid4().hex * 2,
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
def serving(
    command: Sequence[str], environment: Mapping[str, str], port: int, path: str, **options: Any
) -> Iterator[Server]:
    """Run a server until `path` answers, and afterwards stop it as Ctrl-C would."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log, **{"cwd": CHECKOUT, **options})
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
