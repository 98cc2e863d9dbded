"""A trained generator on disk: safetensors and JSON, described by one card."""

import hashlib
import json
from pathlib import Path
from typing import Any

from rewriter.errors import RewriterError

FORMAT = 1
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
        if missing := {"kind", "backbone", "version"} - card.keys():
            raise KeyError(*missing)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{CARD} cannot be read") from error
    return card


def write_card(folder: Path, facts: dict[str, Any]) -> dict[str, Any]:
    """Describe a folder whose other files are complete."""
    card = {"format": FORMAT, "version": fingerprint(folder), **facts}
    (folder / CARD).write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")
    return card


def fingerprint(folder: Path) -> str:
    """A short hash of the weights and of the JSON beside them."""
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.name != CARD:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def damaged(folder: str | Path, detail: str) -> RewriterError:
    return RewriterError(f"The model in {folder} is damaged ({detail}): copy or train it again.")
