"""Teaches phrase roles from made-up titles, so that a shop needs neither labels nor many titles of its own.

A line of annotated/ is one title, with a letter before each phrase: "f:Hot Sale b:Norvik a:750 ml t:Water Bottle".
Each use varies it, so that the model learns what a role looks like and not these lines.
"""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from random import Random

from rewriter.chunks import Role
from rewriter.lexicon import wordlist
from rewriter.pointer.example import Example, Label
from rewriter.words import Title

Phrase = tuple[Role, str]

_LETTERS = dict(zip("bnutadckf", Role, strict=True))
_MARK = re.compile(r"(?:^| )([bnutadckf]):")
_ONSETS = [*"bcdfghjklmnprstvwxyz", "br", "ch", "gr", "kr", "qu", "sh", "st", "tr", "zh"]
_CASES: dict[Callable[[str], str], int] = {str: 78, str.lower: 10, str.upper: 2, string.capwords: 10}
_ENDINGS = ["", "", "", "n", "r", "x", "s", "l", "ng", "ck", "tech", "fit", "pro"]


def parse_phrases(line: str) -> list[Phrase]:
    _, *parts = _MARK.split(line)
    return [(_LETTERS[letter], text) for letter, text in zip(parts[::2], parts[1::2], strict=True)]


@cache
def primer_titles() -> list[list[Phrase]]:
    paths = sorted((files("rewriter.pointer") / "annotated").iterdir(), key=lambda path: path.name)
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    return [parse_phrases(line) for line in lines if not line.startswith("#")]


def primer_examples(random: Random) -> Iterator[Example]:
    titles = primer_titles()
    by_role: dict[Role, list[str]] = defaultdict(list)
    for role, text in (phrase for title in titles for phrase in title):
        by_role[role].append(text.rstrip(" ,|-"))
    for role, name in ((Role.TYPE, "types"), (Role.FILLER, "filler"), (Role.ATTRIBUTE, "features")):
        by_role[role] += [string.capwords(phrase) for phrase in wordlist(name).phrases]
    while True:
        phrases = _substitute(random.choice(titles), by_role, random)
        yield _example(_rearrange(phrases, by_role, random), random)


def _substitute(title: list[Phrase], by_role: dict[Role, list[str]], random: Random) -> list[Phrase]:
    """Drop some phrases, and exchange some for others with the same role."""
    other_product = random.random() < 0.3
    chance = random.choice((0, 0.15, 0.4))
    phrases: list[Phrase] = []
    for role, text in title:
        ending = text[len(text.rstrip(" ,|-")) :]
        first_type = role == Role.TYPE and all(seen != Role.TYPE for seen, _ in phrases)
        if role == Role.TYPE and other_product:
            if first_type:
                phrases.append((role, random.choice(by_role[role]) + ending))
        elif first_type:
            phrases.append((role, text))
        elif role == Role.BRAND and random.random() < 0.5:
            phrases.append((role, _invented_name(random) + ending))
        elif role != Role.TYPE and random.random() < chance:
            phrases.append((role, random.choice(by_role[role]) + ending))
        elif random.random() > 0.12:
            phrases.append((role, text))
    return phrases or title


def _rearrange(phrases: list[Phrase], by_role: dict[Role, list[str]], random: Random) -> list[Phrase]:
    """Move a phrase or two, and perhaps add a brand or filler, in the ways that sellers do."""
    phrases = list(phrases)
    named = next((at for at, (role, _) in enumerate(phrases) if role not in (Role.FILLER, Role.BRAND, Role.NAME)), 0)
    for _ in range(random.choice((0, 0, 1, 2))):
        moved = phrases.pop(random.randrange(named, len(phrases)))
        if moved[0] == Role.COMPLEMENT:
            phrases.append(moved)
        else:
            phrases.insert(random.randint(named, len(phrases)), moved)
    roles = [role for role, _ in phrases]
    if Role.BRAND not in roles and random.random() < 0.3:
        phrases.insert(int(roles[0] == Role.FILLER), (Role.BRAND, _invented_name(random)))
    elif roles[0] == Role.BRAND and random.random() < 0.08:
        brand = phrases.pop(0)
        phrases.insert(random.randint(0, len(phrases)), brand)
    if random.random() < 0.15:
        place = random.choice((0, 0, 1, len(phrases), random.randint(0, len(phrases))))
        phrases.insert(place, (Role.FILLER, random.choice(by_role[Role.FILLER])))
    return phrases


def _invented_name(random: Random) -> str:
    syllables = [random.choice(_ONSETS) + random.choice("aaeeiioouy") for _ in range(random.choice((1, 2, 2, 2, 3)))]
    name = "".join(syllables) + random.choice(_ENDINGS)
    return name.upper() if random.random() < 0.5 else name.capitalize()


def _example(phrases: list[Phrase], random: Random) -> Example:
    recase = random.choices(list(_CASES), list(_CASES.values()))[0]
    bare = random.random() < 0.2
    tokens: list[str] = []
    labels: list[Label] = []
    for role, text in phrases:
        text = recase(text.rstrip(" ,|-") if bare else text)
        if role != Role.BRAND and random.random() < 0.06:
            text = text.lower()
        places = Title.split(text).places
        for place, token in enumerate(text.split()):
            tokens.append(token)
            head = role == Role.TYPE and place == places[-1]
            labels.append(Label(1 << role, int(place == 0), int(head)) if place in places else Label())
    return Example(tokens, labels)
