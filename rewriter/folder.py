"""A trained generator on disk: safetensors and JSON, described by one card."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from rewriter.errors import RewriterError

FORMAT = 2
CARD = "card.json"
WEIGHTS = "weights.safetensors"


def read_card(folder: str | Path) -> dict[str, Any]:
    """What the folder says about itself. Raises RewriterError unless this release can read it."""
    path = Path(folder) / CARD
    if not path.is_file():
        raise RewriterError(f'{folder} is not "rules", "complete" or the folder of a trained model (with a {CARD}).')
    try:
        card = json.loads(path.read_bytes())
        if card["format"] > FORMAT:
            raise RewriterError(
                f"The model in {folder} has format {card['format']} and this release reads up to format {FORMAT}: "
                "upgrade titlelab."
            )
        if missing := {"kind", "backbone", "version", "files"} - card.keys():
            raise KeyError(*missing)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{CARD} cannot be read") from error
    return card


def write_card(folder: Path, facts: dict[str, Any]) -> dict[str, Any]:
    """Describe a folder whose other files are complete."""
    names = sorted(path.name for path in folder.iterdir() if path.name != CARD)
    card = facts | {"format": FORMAT, "version": _fingerprint(folder, names), "files": names}
    (folder / CARD).write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")
    return card


def verify(folder: Path, card: dict[str, Any]) -> None:
    """Raise RewriterError unless the folder's files are the ones that its card was written for."""
    if missing := [name for name in card["files"] if not (folder / name).is_file()]:
        raise damaged(folder, f"{missing[0]} is missing")
    if _fingerprint(folder, card["files"]) != card["version"]:
        raise damaged(folder, "its files have changed since it was trained")


def check_replaceable(folder: Path) -> None:
    """Raise RewriterError if writing a model here would destroy anything but an earlier model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise RewriterError(f"{folder} is a file: name a folder for the model.")
    ours = {CARD, *read_card(folder)["files"]} if (folder / CARD).exists() else set()
    if others := sorted({path.name for path in folder.iterdir()} - ours):
        raise RewriterError(f"{folder} holds {others[0]}, which is not part of a model: name a new or empty folder.")


def install(finished: Path, folder: Path) -> None:
    """Put a finished model in place by renaming, so that nobody ever loads half of one."""
    check_replaceable(folder)
    earlier = finished.with_name("replaced")
    shutil.rmtree(earlier, ignore_errors=True)
    if folder.exists():
        folder.rename(earlier)
    finished.rename(folder)


def _fingerprint(folder: Path, names: list[str]) -> str:
    digest = hashlib.sha256()
    for name in names:
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def damaged(folder: str | Path, detail: str) -> RewriterError:
    return RewriterError(f"The model in {folder} is damaged ({detail}): copy or train it again.")
