"""A title as words and the separators between them, and the way back to text after a reordering."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import add

TITLE_LIMIT = 150
"""Merchant Center's limit, in characters."""
EARLY = 35
"""A product type that ends by this character is seen at a glance."""
VISIBLE = 70
"""About as many characters as an ad shows."""
MAX_WORDS = 48
MAX_CHARACTERS = 400

Span = tuple[int, int]
"""The words from the first index up to the second, which is left out."""

_SEPARATORS = ",|-–—~•·"
_ATTACHED = {",": ", ", "|": " | "}
"""The gap that a separator makes when it touches a word."""
_EDGES = "\"'“”‘’()[]{}<>.,:;!?*|~®™©-–—"
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class Title:
    words: list[str]
    gaps: list[str]
    """What stands before each word: a space, or a separator with its spaces. Empty for the first."""
    keys: list[str]
    """The words as they are looked up."""
    places: list[int]
    """Each word's index among the title's whitespace tokens, which include free-standing separators."""
    breaks: frozenset[int]
    """The words that have a separator before them."""

    @classmethod
    def split(cls, text: str) -> "Title":
        words: list[str] = []
        gaps: list[str] = []
        places: list[int] = []
        gap = " "
        for place, token in enumerate(text.split()):
            if not token.strip(_SEPARATORS):
                if gap == " ":
                    gap = ", " if token[0] == "," else f" {token} "
                continue
            if gap == " ":
                gap = _ATTACHED.get(token[0], " ")
            gaps.append(gap if words else "")
            words.append(token.strip(",|"))
            places.append(place)
            gap = _ATTACHED.get(token[-1], " ")
        breaks = frozenset([index for index, gap in enumerate(gaps) if len(gap) > 1])
        return cls(words, gaps, list(map(key, words)), places, breaks)

    def __len__(self) -> int:
        return len(self.words)

    def text(self, start: int, stop: int) -> str:
        return self.words[start] + "".join(map(add, self.gaps[start + 1 : stop], self.words[start + 1 : stop]))

    def end_of(self, index: int) -> int:
        """The character at which this word ends."""
        return len(self.text(0, index + 1))

    def order_of(self, text: str) -> tuple[Span, ...] | None:
        """The spans that spell this text, or None if it is not a reordering. Each is the longest that fits."""
        words = words_of(text)
        if Counter(words) != Counter(self.words):
            return None
        unused = set(range(len(words)))
        spans: list[Span] = []
        while unused:
            done = len(words) - len(unused)

            def run(start: int, done: int = done) -> int:
                length = 0
                while start + length in unused and self.words[start + length] == words[done + length]:
                    length += 1
                return length

            start = max(sorted(unused), key=run)
            spans.append((start, start + run(start)))
            unused.difference_update(range(*spans[-1]))
        return tuple(spans)

    def arrange(self, spans: Sequence[Span], *, opening: int = 0) -> str:
        """The text of the spans in this order, of which the first `opening` words read as one phrase.

        A separator at a cut goes to a new join beside one of its old neighbours, or else to the last. None is added.
        """
        spans = merged(spans)
        free = {start for start, _ in spans if start in self.breaks}
        if not free:
            return " ".join([self.text(*span) for span in spans])
        joins = [" "] * len(spans)
        placed = 0
        open_joins = []
        for number, (left, right) in enumerate(pairwise(spans), 1):
            placed += left[1] - left[0]
            if placed >= opening:
                open_joins.append((number, (right[0], left[1])))
        for side in (0, 1):
            for number, cuts in open_joins:
                if joins[number] == " " and cuts[side] in free:
                    free.remove(cuts[side])
                    joins[number] = self.gaps[cuts[side]]
        if free and open_joins and joins[-1] == " ":
            joins[-1] = self.gaps[min(free)]
        return "".join(join + self.text(*span) for join, span in zip(joins, spans, strict=True))[1:]


def merged(spans: Sequence[Span]) -> list[Span]:
    """The same order, without empty spans and with neighbours that were neighbours before made one."""
    runs: list[Span] = []
    for start, stop in spans:
        if start < stop:
            if runs and runs[-1][1] == start:
                start = runs.pop()[0]
            runs.append((start, stop))
    return runs


@lru_cache(maxsize=20_000)
def key(word: str) -> str:
    """A word without its case, its accents and the punctuation around it."""
    if not word.isascii():
        letters = unicodedata.normalize("NFD", word.replace("’", "'"))
        word = "".join(letter for letter in letters if not unicodedata.combining(letter)) or word
    return word.casefold().strip(_EDGES) or word


@lru_cache(maxsize=20_000)
def stem(key: str) -> str:
    """One form for an English noun's singular, plural and possessive. It need not be a word."""
    key = key.removesuffix("'s")
    if len(key) > 3 and key.endswith("s") and not key.endswith("ss"):
        key = key[:-1]
    if len(key) > 3 and key.endswith(("ie", "sse", "xe", "che", "she")):
        key = key[:-1]
    return key[:-1] + "i" if len(key) > 3 and key.endswith("y") else key


def words_of(text: str) -> list[str]:
    """A Title's `words`, at a fraction of the cost."""
    return [token.strip(",|") for token in text.split() if token.strip(_SEPARATORS)]


def same_words(one: str, other: str) -> bool:
    """Whether one title is a reordering of the other: the same words, case included, whatever the separators."""
    return sorted(words_of(one)) == sorted(words_of(other))


def obstacle(text: str) -> str:
    """Why this title cannot be reordered, or nothing if it can."""
    if len(text) > MAX_CHARACTERS or len(tokens := text.split()) > MAX_WORDS:
        return f"Too long to reorder: over {MAX_WORDS} words or {MAX_CHARACTERS} characters"
    if not text.isascii() and 3 * len(_UNSPACED.findall(text)) > len(text):
        return "Written in a script without spaces between words"
    words = (token for token in tokens if token.strip(_SEPARATORS))
    return "No words" if not next(words, "") else "Only one word" if not next(words, "") else ""
