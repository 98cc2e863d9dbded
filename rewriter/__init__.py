"""Rewrites product titles: `load("rules").rewrite(["Hot Sale Steel Water Bottle"])`. See docs/library.md."""

from rewriter.errors import RewriterError
from rewriter.generator import Generator
from rewriter.loading import load
from rewriter.product import Product, Rewrite

__all__ = ["Generator", "Product", "Rewrite", "RewriterError", "load"]
