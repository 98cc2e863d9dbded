from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotations.generation.training import add_model
from annotations.management.base import FileCommand


class Command(FileCommand):
    help = "Offer a model folder from the `train` command as a generator in the app."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--name", help="what admins see; the folder's name by default")

    def handle(self, folder: Path, name: str | None, **options: Any) -> None:
        generator = add_model(folder=folder, name=(name or folder.resolve().name)[:255])
        self.stdout.write(f"Added {generator} as generator {generator.pk}.")
