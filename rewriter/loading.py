"""Finds the generator that a name or a folder stands for."""

from pathlib import Path

from rewriter.completer import Completer
from rewriter.errors import RewriterError
from rewriter.folder import read_card, verify
from rewriter.generator import Generator
from rewriter.rules import Rules
from rewriter.settings import BACKBONES


def load(name_or_folder: str | Path, *, device: str | None = None) -> Generator:
    """Load "rules", "complete" or a trained folder. A model runs on CUDA where there is one, unless `device` says."""
    if name_or_folder == "rules":
        return Rules()
    if name_or_folder == "complete":
        return Completer()
    folder = Path(name_or_folder)
    card = read_card(folder)
    if card["kind"] != "title" or card["backbone"] not in BACKBONES:
        raise RewriterError(f"This release cannot run the {card['backbone']} {card['kind']} model in {folder}.")
    verify(folder, card)

    # Only now is torch imported.
    if card["backbone"] == "pointer":
        from rewriter.pointer.generator import PointerGenerator

        return PointerGenerator.load(folder, card["version"], device)
    from rewriter.language.generator import LanguageGenerator

    return LanguageGenerator.load(folder, card["version"], device)
