"""Finds the generator that a name or a folder stands for."""

from pathlib import Path

from rewriter.completer import Completer
from rewriter.folder import read_card
from rewriter.generator import Generator
from rewriter.rules import Rules


def load(name_or_folder: str | Path, *, device: str | None = None) -> Generator:
    """Load "rules", "complete" or a trained folder. A model runs on CUDA where there is one, unless `device` says."""
    if name_or_folder == "rules":
        return Rules()
    if name_or_folder == "complete":
        return Completer()
    folder = Path(name_or_folder)
    card = read_card(folder)

    from rewriter.backbones import load_generator  # Imports torch.

    return load_generator(folder, card, device)
