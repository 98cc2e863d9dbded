"""The description and attributes that raters may see: nothing that tells where a title came from."""

import re
from collections.abc import Collection, Mapping

MAX_DESCRIPTION, MAX_VALUE, MAX_ATTRIBUTES = 1500, 200, 30

# Such columns tend to hold the original title, a slug of it, or another system's title.
_TELLING_NAME = re.compile(r"title|headline|handle|slug|link|url|image|\balt\b|seo|original|rewrit|generat", re.I)
_WORD = re.compile(r"\w+")


def visible_details(
    *, description: str, attributes: Mapping[str, str], titles: Collection[str], hidden_columns: Collection[str]
) -> tuple[str, dict[str, str]]:
    """Treats all of a product's `titles` alike, so what is left out gives no side away either."""
    if not description and not attributes:
        return "", {}
    phrases = sorted(filter(None, map(_words, titles)), key=lambda phrase: (-len(phrase), phrase))
    shown = {
        name: value[:MAX_VALUE]
        for name, value in attributes.items()
        if value
        and name not in hidden_columns
        and not _TELLING_NAME.search(name)
        and not any(_repeats(value[: 2 * MAX_VALUE], phrase) for phrase in phrases)
    }
    description = description[: 2 * MAX_DESCRIPTION]
    for phrase in phrases:
        if _repeats(description, phrase):
            pattern = r"(?<!\w)" + r"\W+".join(map(re.escape, phrase.split())) + r"(?!\w)"
            description = re.sub(pattern, "…", description, flags=re.I)
    description = description[:MAX_DESCRIPTION] if _WORD.search(description) else ""
    return description, dict(list(shown.items())[:MAX_ATTRIBUTES])


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def _repeats(text: str, phrase: str) -> bool:
    return len(text) >= len(phrase) and f" {phrase} " in f" {_words(text)} "
