"""The description and attributes that raters may see: nothing that tells where a title came from."""

import re
from collections.abc import Collection, Mapping

MAX_DESCRIPTION, MAX_VALUE, MAX_ATTRIBUTES = 1500, 200, 30

# Such columns tend to hold the original title, a slug of it, or another system's title.
_TELLING_NAME = re.compile(r"title|headline|handle|slug|link|url|image|\balt\b|seo|original|rewrit|generat", re.I)
# Numbers apart from their units, and one at a time the characters of scripts without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")
_TELLING_RUN = 4  # words in a title's own order


def visible_details(
    *, description: str, attributes: Mapping[str, str], titles: Collection[str], hidden_columns: Collection[str]
) -> tuple[str, dict[str, str]]:
    """Treats all of a product's `titles` alike, so what is left out gives no side away either."""
    if not description and not attributes:
        return "", {}
    runs = {run for title in titles for run in _runs(_WORD.findall(title.lower()), _TELLING_RUN)}
    shown = {
        name: value[:MAX_VALUE]
        for name, value in attributes.items()
        if value
        and name not in hidden_columns
        and not _TELLING_NAME.search(name)
        and _masked(value[:MAX_VALUE], runs) == value[:MAX_VALUE]
    }
    description = _masked(description[:MAX_DESCRIPTION], runs)
    return description if _WORD.search(description) else "", dict(list(shown.items())[:MAX_ATTRIBUTES])


def _runs(words: list[str], length: int) -> list[tuple[str, ...]]:
    """Every stretch of that length, or all the words when there are fewer."""
    return [tuple(words[at : at + length]) for at in range(max(len(words) - length + 1, bool(words)))]


def _masked(text: str, runs: set[tuple[str, ...]]) -> str:
    found = list(_WORD.finditer(text))
    words = [word[0].lower() for word in found]
    hidden = {
        at + step
        for length in {len(run) for run in runs}
        for at, run in enumerate(_runs(words, length))
        if run in runs
        for step in range(len(run))
    }
    kept, end = [], 0
    for at in sorted(hidden):
        if at - 1 not in hidden:
            kept += [text[end : found[at].start()], "…"]
        end = found[at].end()
    return "".join([*kept, text[end:]])
