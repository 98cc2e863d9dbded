"""The places where no generator may cut a title."""

import re
from collections.abc import Iterator

from rewriter import lexicon
from rewriter.clues import Clues, is_year
from rewriter.words import Span, Title

_NUMBER = re.compile(r"[#$€£₹]?\d[\d.,/x×*+\-–~]*\+?|[½¼¾]|one|two|three|four|five|six")
_MEASURE = re.compile(r"\d[\d.,/x×*+\-–~]*([a-z%]+)")
_BRACKET = re.compile(r"""[(\[{“«《〈「『〔]|[)\]}”»》〉」』〕]""")
_RUN_TOGETHER = re.compile(r"\D,|,\D")  # In "Black,Solid Wood" a phrase starts in the middle of a word.
_ORNAMENTS = "\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff"  # Shapes, dingbats and emoji.
_OPENS_ORNAMENT = re.compile(f"[<{_ORNAMENTS}]")
_CLOSES_ORNAMENT = re.compile(f"[>{_ORNAMENTS}]\ufe0f?$")
_OPENING = "([{“«《〈「『〔"
# Every word of letters alone that can lean on another, or be leaned on. Most words are none of these.
_LEANING = frozenset().union(
    lexicon.CONNECTORS, lexicon.ARTICLES, lexicon.PREPOSITIONS, lexicon.UNITS, lexicon.SPEC_NOUNS, lexicon.NUMBERED,
    lexicon.MODEL_SUFFIXES,
)  # fmt: skip
_LEANS_RIGHT = tuple("-–—/&+:;#@")
_LEANS_LEFT = tuple("-–—/&+:;%®™.")
_WANT_MORE = (" for", " with", " without", " and", " &", " of", " the", " from", " by", " to")


def bonds(clues: Clues) -> list[bool]:
    """For each word, whether it must stay right after the word before it."""
    title = clues.title
    keys, words = title.keys, title.words
    bound = [False] * len(title)
    plain = [word.isalpha() and key not in _LEANING for word, key in zip(words, keys, strict=True)]
    for index in range(1, len(title)):
        before = words[index - 1]
        if before.endswith(_LEANS_RIGHT) or words[index].startswith(_LEANS_LEFT):
            bound[index] = True
        elif index in title.breaks:
            bound[index] = title.gaps[index][1] in "-–~" and keys[index - 1][0].isdigit() and is_number(keys[index])
        elif not (plain[index - 1] and plain[index]):
            bound[index] = _leans(keys, index) or ("," in before and _RUN_TOGETHER.search(before) is not None)
    for _, stop in clues.filler:
        if stop < len(title) and keys[stop].isdigit():
            bound[stop] = False  # "New 7034" is no name with its number.
    wholes = (*_brackets(title), *_ornaments(title), *_fitments(title), *clues.attributes, clues.brand)
    for start, stop in filter(None, wholes):
        bound[start + 1 : stop] = [True] * (stop - start - 1)
    for index in range(1, len(title)):
        if not (plain[index] or any(bound[index : index + 2]) or any(map(str.isalnum, words[index]))):
            bound[index] = True  # A lone "!" or star must not open a title.
    return bound


def loose_end(text: str) -> str:
    """Why nothing can be put after this title's last word, if that is so. Feeds cut long titles short."""
    inside = text.count("(") + text.count("[") > text.count(")") + text.count("]")
    return "Breaks off in the middle of a phrase" if inside or text.casefold().endswith(_WANT_MORE) else ""


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def is_measure(word: str) -> bool:
    """Whether the word is a number with its unit, such as "750ml"."""
    match = _MEASURE.fullmatch(word)
    return match is not None and match[1] in lexicon.UNITS


def _leans(keys: list[str], index: int) -> bool:
    before, word = keys[index - 1], keys[index]
    if before in lexicon.CONNECTORS or word in lexicon.CONNECTORS or before in lexicon.ARTICLES:
        return True
    after_number = index > 1 and is_number(keys[index - 2])
    if before in lexicon.PREPOSITIONS:
        return True
    if word in lexicon.UNITS and (is_number(before) or (after_number and before in ("fl", "fluid", "cu", "sq"))):
        return not is_year(before)
    if word in lexicon.SPEC_NOUNS:
        return before[0].isdigit() or (after_number and before in lexicon.UNITS)
    if before in lexicon.NUMBERED and (word[0].isdigit() or len(word) <= 2):
        return True
    if word in lexicon.MODEL_SUFFIXES:
        return before[-1].isdigit() or before in lexicon.MODEL_SUFFIXES
    if word[0].isdigit() and is_number(word) and not is_year(word):
        # A bare number belongs to the name before it ("Windows 11") unless it opens a measure ("11 inch", "2 x 3").
        following = keys[index + 1] if index + 1 < len(keys) else ""
        measures = following in lexicon.UNITS or following in ("x", "*") or is_number(following)
        return is_number(before) or (word.isdigit() and not measures)
    return False


def _brackets(title: Title) -> Iterator[Span]:
    """Brackets and quotations. A bracket that never closes runs to the end."""
    opened: list[int] = []
    quote = None
    for index, word in enumerate(title.words):
        if word.isalnum():
            continue
        for mark in _BRACKET.findall(word):
            if mark in _OPENING:
                opened.append(index)
            elif opened:
                yield opened.pop(), index + 1
        if quote is None and word[0] in "\"'‘":
            quote = index
        bare = word.rstrip(".!?:;)]")
        if quote is not None and (len(bare) > 1 or quote < index) and bare.endswith(('"', "'", "’")):
            yield quote, index + 1
            quote = None
    if opened:
        yield opened[0], len(title)


def _ornaments(title: Title) -> Iterator[Span]:
    """The words between two ornaments, or between "<" and ">". Either mark alone is only a word."""
    start = None
    for index, word in enumerate(title.words):
        if word.isalnum():
            continue
        if start is None and _OPENS_ORNAMENT.match(word):
            start = index
        if start is not None and (start < index or any(map(str.isalnum, word))) and _CLOSES_ORNAMENT.search(word):
            yield start, index + 1
            start = None


def _fitments(title: Title) -> Iterator[Span]:
    """Phrases that name what the product fits: "for" up to the end of a model number within the next four words."""
    keys = title.keys
    for start, word in enumerate(keys):
        if word not in ("for", "fits") and (word != "with" or keys[start - 1] != "compatible"):
            continue
        stop = start
        for index in range(start + 1, len(keys)):
            if index in title.breaks or keys[index] in lexicon.PREPOSITIONS or is_measure(keys[index]):
                break
            if keys[index] in lexicon.MODEL_SUFFIXES or any(map(str.isdigit, keys[index])):
                stop = index + 1
            elif stop > start or index >= start + 4 or keys[index] in lexicon.AUDIENCES:
                break
        if stop > start:
            yield start, stop
