import socket
from typing import Any

from annotations.errors import Refusal
from annotations.jobs.presence import live_workers
from annotations.management.base import FileCommand


class Command(FileCommand):
    help = "Fail unless a worker or sweeper on this machine has been heard from lately. A container's health check."

    def handle(self, **options: Any) -> None:
        if not any(worker.name.startswith(f"{socket.gethostname()} ") for worker in live_workers()):
            raise Refusal("No worker or sweeper on this machine has been heard from.")
