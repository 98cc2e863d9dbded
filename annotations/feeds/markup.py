"""HTML in descriptions, made plain text. Every pattern takes linear time on any input."""

import html
import re

_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1\s*+>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_REST_OF_TAG = r"""(?:>|[\s/](?:[^<>"]*+(?:"[^"<]*+"[^<>"]*+)*+>|[^<>]*+>))"""
_INLINE = re.compile(rf"</?(?:a|b|em|font|i|mark|small|span|strong|sub|sup|u){_REST_OF_TAG}", re.IGNORECASE)
_OTHER = re.compile(rf"</?[a-zA-Z][a-zA-Z0-9:]*+{_REST_OF_TAG}")


def html_to_text(markup: str) -> str:
    """Tags go, and those that break a line leave a space. "Fits <10 kg" is not a tag, and stays."""
    if "&lt;" in markup and "<" not in markup:  # escaped once more on its way into the feed
        markup = html.unescape(markup)
    if "<" in markup:
        markup = _OTHER.sub(" ", _INLINE.sub("", _HIDDEN.sub(" ", markup)))
    return " ".join(html.unescape(markup).split())
