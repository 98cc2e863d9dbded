"""Merchants' files, read as they come. Plain Python: nothing here imports Django."""
