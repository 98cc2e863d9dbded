"""Writes search-ad headlines from descriptions, and invents nothing. See docs/headlines.md."""
