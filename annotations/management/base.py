"""What titlelab's commands share."""

import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from annotations.errors import USER_ERRORS


class FileCommand(BaseCommand):
    """A command that starts quickly and ends on one clear line when its input is bad."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color", "--no-color", "--pythonpath", "--settings", "--traceback", "--verbosity", "--version",
    }  # fmt: skip

    def tell(self, news: str) -> None:
        print(news, file=sys.stderr)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except USER_ERRORS as error:
            raise CommandError(str(error)) from error
        except DatabaseError as error:
            cause = str(error).splitlines()[0]
            raise CommandError(f"The database is not ready ({cause}). Run `up`, or `migrate` in production.") from error
        except BrokenPipeError:  # `| head` has read enough
            raise SystemExit(0) from None
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
