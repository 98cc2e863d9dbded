from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotations.management.base import FileCommand
from annotations.operations.backups import write_backup


class Command(FileCommand):
    help = "Write the database, files and models to one archive. The app can keep running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("archive", type=Path, help="a new file, such as backup.zip")

    def handle(self, archive: Path, **options: Any) -> None:
        manifest = write_backup(path=archive, tell=self.tell)
        self.stdout.write(f"Wrote {archive}, with {sum(manifest['rows'].values()):,} rows.")
