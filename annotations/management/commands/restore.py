from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from annotations.management.base import FileCommand
from annotations.operations.backups import restore_backup


class Command(FileCommand):
    help = "Bring a backup into a new installation, on either database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("archive", type=Path)

    def handle(self, archive: Path, **options: Any) -> None:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        manifest = restore_backup(path=archive, tell=self.tell)
        self.stdout.write(
            f"Restored the backup of {manifest['made_at'][:16]}. Passwords and API tokens work as before."
        )
