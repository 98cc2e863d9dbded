"""HTML in descriptions, made plain text. Every pattern takes linear time on any input."""

import html
import re
from functools import lru_cache

_HIDDEN = re.compile(r"<(?=[sS!])(?is:(script|style)\b.*?(?:</\1\s*+>|\Z)|!--.*?(?:-->|\Z))")
_REST_OF_TAG = r"""(?:>|[\s/](?:[^<>"]*+(?:"[^"<]*+"[^<>"]*+)*+>|[^<>]*+>))"""
_INLINE = re.compile(rf"</?(?ai:[abiu]|em|font|mark|s(?:mall|pan|trong|u[bp])){_REST_OF_TAG}")
_OTHER = re.compile(rf"</?[a-zA-Z][a-zA-Z0-9:]*+{_REST_OF_TAG}")
_ENTITY = re.compile(r"&#?\w{1,32}+;")  # only with its semicolon, or "pens&notebooks" would hold "&not"
_character = lru_cache(maxsize=1024)(html.unescape)


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: _character(entity[0]), text) if "&" in text else text


def html_to_text(markup: str) -> str:
    """Tags go, and those that break a line leave a space. "Fits <10 kg" is not a tag, and stays."""
    if "&lt;" in markup and "<" not in markup:  # escaped once more on its way into the feed
        markup = _unescape(markup)
    if "<" in markup:
        markup = _OTHER.sub(" ", _INLINE.sub("", _HIDDEN.sub(" ", markup)))
    return " ".join(_unescape(markup).split())
