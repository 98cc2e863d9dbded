"""The data folder: the embedded database, uploads, models, and what `up` remembers between starts."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE.parent / "manage.py").exists()


def data_folder() -> Path:
    default = PACKAGE.parent / "data" if IN_CHECKOUT else Path.home() / ".titlelab"
    return Path(os.environ.get("TITLELAB_DATA") or default).expanduser().resolve()


def remembered(name: str) -> str:
    path = data_folder() / name
    return path.read_text().strip() if path.exists() else ""


def remember(name: str, value: str) -> None:
    path = data_folder() / name
    path.touch(mode=0o600)
    path.write_text(value)


@contextmanager
def claimed() -> Iterator[None]:
    """Hold the folder for one `up`. A new one is readable by its owner alone and gets a secret key of its own."""
    from filelock import FileLock, Timeout

    folder = data_folder()
    lock = FileLock(folder / "up.lock")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        sys.exit(f"titlelab is already running at {remembered('address')}, with its data in {folder}.")
    except OSError as error:
        sys.exit(f"The data folder {folder} cannot be written: {error.strerror}. Set TITLELAB_DATA to another.")
    try:
        if not remembered("secret_key"):
            remember("secret_key", secrets.token_urlsafe(50))
        yield
    finally:
        lock.release()
