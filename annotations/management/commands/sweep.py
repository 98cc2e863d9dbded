from typing import Any

from django.core.management.base import BaseCommand

from annotations.jobs.sweeper import sweep_forever


class Command(BaseCommand):
    help = "Run the sweeper, which recovers lost jobs and returns abandoned pairs to their pool."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        sweep_forever()
