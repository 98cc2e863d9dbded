"""Finds the generator that a name or a folder stands for."""

from pathlib import Path

from rewriter.completer import Completer
from rewriter.errors import RewriterError
from rewriter.folder import read_card, verify
from rewriter.generator import Generator
from rewriter.headlines.extractive import Extractor
from rewriter.rules import Rules
from rewriter.settings import KINDS


def load(name_or_folder: str | Path, *, device: str | None = None, kind: str = "title") -> Generator:
    """Load "rules", "complete" or a trained folder. A model runs on CUDA where there is one, unless `device` says.

    `kind` says whose rules are meant. A model knows its own kind.
    """
    if name_or_folder == "rules":
        return Extractor() if kind == "headline" else Rules()
    if name_or_folder == "complete":
        return Completer()
    folder = Path(name_or_folder)
    card = read_card(folder)
    if card["backbone"] not in KINDS.get(card["kind"], ()):
        raise RewriterError(f"This release cannot run the {card['backbone']} {card['kind']} model in {folder}.")
    verify(folder, card)

    # Only now is torch imported.
    if card["kind"] == "headline":
        from rewriter.headlines.writer import ModelWriter

        return ModelWriter.load(folder, card, device)
    if card["backbone"] == "pointer":
        from rewriter.pointer.generator import PointerGenerator

        return PointerGenerator.load(folder, card["version"], device)
    from rewriter.language.generator import LanguageGenerator

    return LanguageGenerator.load(folder, card["version"], device)
