"""An ad's text as words and marks, its width as the platforms count it, and the way back to a headline."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from rewriter.headlines.english import SHOUTED, SMALL

HEADLINE_LIMIT = 30
DESCRIPTION_LIMIT = 90
MOST_HEADLINES = 15
"""As many as a responsive search ad holds."""

_MARKS = r"""\s,;:!?¡¿()\[\]{}<>"“”„«»|•·*…®™©–—‒―=~_।،؟"""
# Commas, colons and full stops stay inside "1,000", "9:30" and "shop.example", but not inside "done.Order".
_INSIDE = r"(?<=\d)[,:](?=\d)|(?<![a-z%])\.(?=\w)|\.(?=[a-z])"
_TOKEN = re.compile(rf"(?:[A-Z]\.){{2,}}(?!\w)|(?:[^{_MARKS}.]|{_INSIDE})+|\.+|\S")
_SHORT_YEAR = re.compile(r"'\d\d")
_LOOSE_ENDS = re.compile(r"([-/'‘’]*)(.*?)([-/'‘’]*)")


def width(text: str) -> int:
    """Characters as Google and Microsoft count them: Chinese, Japanese, Korean and emoji take two."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def tokens(text: str) -> list[str]:
    """Words, such as "$2,315", "24/7" and "Wi-Fi", and the marks between them. Trademark signs are left out."""
    found = []
    for token in _TOKEN.findall(text.replace("’", "'")):
        if token.isalnum() or _SHORT_YEAR.fullmatch(token):
            found.append(token)
        elif token not in "®™©" and (parts := _LOOSE_ENDS.fullmatch(token)):
            found += [part for part in parts.groups() if part]
    return found


@lru_cache(maxsize=50_000)
def is_word(token: str) -> bool:
    return token == "&" or any(map(str.isalnum, token))


def is_latin(text: str) -> bool:
    """Whether nearly all of the letters are of the Latin script."""
    if text.isascii():
        return True
    letters = [letter for letter in text if letter.isalpha()]
    return 5 * sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters) <= len(letters)


def headline_of(parts: Iterable[str]) -> str:
    """Tokens as a headline in title case. "iPhone" and "CRM" keep their capitals, but "FREE" does not."""
    text = ""
    for part in parts:
        lower = part.lower()
        if part.isalpha() and part.isupper() and (len(part) > 5 or lower in SHOUTED):
            part = lower
        if lower in SMALL and text and text[-1] not in ":-" and (len(part) == 1 or not part.isupper()):
            part = lower
        elif part.islower() and len(part[0].upper()) == 1:
            part = part[0].upper() + part[1:]
        text += part if not text or part in ",:?" else f" {part}"
    return text
