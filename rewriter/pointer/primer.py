"""Teaches phrase roles from made-up titles, so that a shop needs neither labels nor many titles of its own.

A line of annotated/ is one title, with a letter before each phrase: "f:Hot Sale B:Norvik A:750 ml T:Water Bottle".
The letters are the initials of `Role`, with u for the audience. A capital marks a core phrase, one that a shopper has
to see in the ad; a line without any leaves that open. Each use varies the line, so that the model learns what a role
looks like and not these lines.
"""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from rewriter.chunks import Role
from rewriter.lexicon import wordlist
from rewriter.pointer.example import UNKNOWN, Example, Label
from rewriter.words import Title

_LETTERS = dict(zip("bnutadckf", Role, strict=True))
_MARK = re.compile(r"(?:^| )([bnutadckf]):", re.IGNORECASE)
_ONSETS = [*"bcdfghjklmnprstvwxyz", "br", "ch", "gr", "kr", "qu", "sh", "st", "tr", "zh"]
_CASES: dict[Callable[[str], str], int] = {str: 78, str.lower: 10, str.upper: 2, string.capwords: 10}
_ENDINGS = ["", "", "", "n", "r", "x", "s", "l", "ng", "ck", "tech", "fit", "pro"]


class Phrase(NamedTuple):
    role: Role
    text: str
    core: int = UNKNOWN

    @property
    def bare(self) -> "Phrase":
        """Without the separator that follows it."""
        return self._replace(text=self.text.rstrip(" ,|-"))


def parse_phrases(line: str) -> list[Phrase]:
    _, *parts = _MARK.split(line)
    letters, texts = parts[::2], parts[1::2]
    judged = any(map(str.isupper, letters))
    return [
        Phrase(_LETTERS[letter.lower()], text, int(letter.isupper()) if judged else UNKNOWN)
        for letter, text in zip(letters, texts, strict=True)
    ]


@cache
def primer_titles() -> list[list[Phrase]]:
    paths = sorted((files("rewriter.pointer") / "annotated").iterdir(), key=lambda path: path.name)
    lines = [line for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    return [parse_phrases(line) for line in lines if not line.startswith("#")]


def primer_examples(random: Random) -> Iterator[Example]:
    titles = primer_titles()
    by_role: dict[Role, list[Phrase]] = defaultdict(list)
    for phrase in (phrase for title in titles for phrase in title):
        by_role[phrase.role].append(phrase.bare)
    for role, name in ((Role.TYPE, "types"), (Role.FILLER, "filler"), (Role.ATTRIBUTE, "features")):
        by_role[role] += [Phrase(role, string.capwords(text)) for text in wordlist(name).phrases]
    while True:
        phrases = _substitute(random.choice(titles), by_role, random)
        yield _example(_rearrange(phrases, by_role, random), random)


def _substitute(title: list[Phrase], by_role: dict[Role, list[Phrase]], random: Random) -> list[Phrase]:
    """Drop some phrases, and exchange some for others with the same role."""
    other_product = random.random() < 0.15
    chance = random.choice((0, 0.1, 0.3))
    main = max((phrase for phrase in title if phrase.role == Role.TYPE), key=lambda phrase: phrase.core, default=None)
    phrases: list[Phrase] = []
    for phrase in title:
        role, ending = phrase.role, phrase.text[len(phrase.bare.text) :]
        if role == Role.TYPE and other_product:
            if phrase is main:
                phrases.append(phrase._replace(text=random.choice(by_role[role]).text + ending))
        elif phrase is main:
            phrases.append(phrase)
        elif role == Role.BRAND and random.random() < 0.4:
            phrases.append(phrase._replace(text=_invented_name(random) + ending))
        elif role != Role.TYPE and random.random() < chance:
            other = random.choice(by_role[role])
            phrases.append(other._replace(text=other.text + ending))
        elif random.random() > 0.12:
            phrases.append(phrase)
    return phrases or title


def _rearrange(phrases: list[Phrase], by_role: dict[Role, list[Phrase]], random: Random) -> list[Phrase]:
    """Move a phrase or two, and perhaps add a brand or filler, in the ways that sellers do."""
    phrases = list(phrases)
    opening = (Role.FILLER, Role.BRAND, Role.NAME)
    named = next((at for at, phrase in enumerate(phrases) if phrase.role not in opening), 0)
    for _ in range(random.choice((0, 0, 1, 2))):
        moved = phrases.pop(random.randrange(named, len(phrases)))
        if moved.role == Role.COMPLEMENT:
            phrases.append(moved)
        else:
            phrases.insert(random.randint(named, len(phrases)), moved)
    roles = [phrase.role for phrase in phrases]
    if Role.BRAND not in roles and random.random() < 0.2:
        phrases.insert(int(roles[0] == Role.FILLER), Phrase(Role.BRAND, _invented_name(random), 1))
    elif roles[0] == Role.BRAND and random.random() < 0.05:
        brand = phrases.pop(0)
        phrases.insert(random.randint(0, len(phrases)), brand)
    if random.random() < 0.1:
        place = random.choice((0, 0, 1, len(phrases), random.randint(0, len(phrases))))
        phrases.insert(place, random.choice(by_role[Role.FILLER]))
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
    for phrase in phrases:
        role, text, core = phrase.bare if bare else phrase
        text = recase(text)
        if role != Role.BRAND and random.random() < 0.06:
            text = text.lower()
        places = Title.split(text).places
        for place, token in enumerate(text.split()):
            tokens.append(token)
            head = role == Role.TYPE and place == places[-1]
            labels.append(Label(1 << role, int(place == 0), int(head), core) if place in places else Label())
    return Example(tokens, labels)
