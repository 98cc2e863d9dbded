"""Which workers and sweepers are alive. Each says so in the database, whatever the broker."""

import logging
import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Sequence
from datetime import timedelta
from importlib import metadata

from django.db import DatabaseError, connection
from django.utils import timezone

from annotations.jobs.models import Worker

log = logging.getLogger(__name__)

SWEEPER = "sweeper"
INTERVAL = timedelta(seconds=10)


def live_workers(duty: str = "") -> list[Worker]:
    alive = Worker.objects.filter(seen_at__gt=timezone.now() - 3 * INTERVAL).order_by("name")
    return [worker for worker in alive if not duty or duty in worker.duties]


def forget_lost_workers() -> None:
    Worker.objects.filter(seen_at__lt=timezone.now() - 30 * INTERVAL).delete()


def announce(duties: Sequence[str]) -> None:
    """From a thread, for as long as this process lives."""
    name, facts = f"{socket.gethostname()} {os.getpid()}", {"duties": list(duties), "device": _device()}

    def repeat() -> None:
        while True:
            try:
                Worker.objects.update_or_create(name=name, defaults=facts | {"seen_at": timezone.now()})
            except DatabaseError as error:
                log.warning("The database cannot be reached: %s", error)
            finally:
                connection.close()
            time.sleep(INTERVAL.total_seconds())

    threading.Thread(target=repeat, daemon=True).start()


def _device() -> str:
    """Asks the driver, because importing torch would cost each idle worker seconds and hundreds of megabytes."""
    if shutil.which("nvidia-smi") and "+cpu" not in metadata.version("torch"):
        asked = subprocess.run(
            ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], capture_output=True, text=True
        )
        if not asked.returncode:
            return ", ".join(asked.stdout.splitlines())
    return f"CPU, {os.cpu_count()} cores"
