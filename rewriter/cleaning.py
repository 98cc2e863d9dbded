"""Title cleaning, done once when a file is read."""

import html


def clean_title(text: str) -> str:
    return " ".join(html.unescape(text).split())
