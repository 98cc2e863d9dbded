"""Guarded downloads of images, feeds and landing pages. Plain Python: nothing here imports Django."""
