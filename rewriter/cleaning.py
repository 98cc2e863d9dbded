"""Title cleaning, done once when a file is read."""

import html
import re
import unicodedata
from html.entities import html5

# Only entities with their semicolon: html.unescape alone reads the "&not" in "pens&notebooks" as one.
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
# A full-width mark brings its own spacing, which its ASCII twin needs spelled out.
_WIDE_COMMA = re.compile(r"(?<![0-9０-９])，|，(?![0-9０-９])|、")
_CONTROLS = [code for code in (*range(0x20), *range(0x7F, 0xA0)) if not chr(code).isspace()]
_INVISIBLE = [0xAD, 0x200B, 0x200E, 0x200F, *range(0x202A, 0x202F), 0x2060, *range(0x2066, 0x206A), 0xFEFF]
_NOT_CHARACTERS = [*range(0xD800, 0xE000), 0xFFFE, 0xFFFF]
_PLAIN: dict[int, str | None] = {
    **dict.fromkeys(_CONTROLS + _INVISIBLE + _NOT_CHARACTERS),
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    **{ord(wide): plain for wide, plain in zip("（）【】｜。", (" (", ") ", " [", "] ", " | ", ". "), strict=True)},
}


def clean_title(text: str) -> str:
    """Decode HTML entities, narrow full-width forms, and drop control characters and stray spaces."""
    if text.isascii() and ";" not in text and "&amp " not in text and text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    # One pass can uncover work for the next, as in "&#xFF06;amp;".
    while (cleaned := _clean_once(text)) != text:
        text = cleaned
    return text


def _clean_once(text: str) -> str:
    text = _WIDE_COMMA.sub(", ", _ENTITY.sub(_decode, text).replace("&amp ", "& ")).translate(_PLAIN)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _decode(match: re.Match[str]) -> str:
    name = match[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
