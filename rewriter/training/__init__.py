"""Trains a generator into a folder. See docs/training.md."""

from rewriter.training.progress import Progress
from rewriter.training.run import train

__all__ = ["Progress", "train"]
