"""Sentences as the claim guard reads them, and what a claim in one is tied to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rewriter.headlines import english
from rewriter.headlines.english import is_claim, is_content, is_number, root
from rewriter.headlines.text import is_word, tokens

Clause = list[str]
"""Roots of words, with no punctuation or conjunction between them."""

_REACH = 4


@dataclass(frozen=True, slots=True)
class Sentence:
    clauses: list[Clause]
    asks: bool

    @property
    def words(self) -> list[str]:
        return [word for clause in self.clauses for word in clause]


def sentences(text: str) -> Iterator[Sentence]:
    clauses: list[Clause] = [[]]
    for token in [*tokens(text.lower()), "."]:
        if token[0] in ".!?|;•…" and not is_word(token):
            if filled := [clause for clause in clauses if clause]:
                yield Sentence(filled, asks=token == "?")
            clauses = [[]]
        elif is_word(token) and token not in english.CONJUNCTIONS:
            clauses[-1].append(root(token))
        elif token not in "*'\"“”":
            clauses.append([])


def is_naming(word: str) -> bool:
    """Whether the word can be part of the name of a thing."""
    return is_content(word) and word not in english.VERBS


def name_at(words: Sequence[str]) -> list[str]:
    """The name that these words begin with: "car wash" in "car wash for members"."""
    name: list[str] = []
    for word in words:
        # After a claim a verb is a noun, as in "free download".
        if not (is_content(word) if not name else is_naming(word)):
            break
        name.append(word)
        if word in english.GIFTS:
            break
    return name[:-1] if name[1:] and name[-1] in ("online", "available") else name


@dataclass(frozen=True, slots=True)
class Statement:
    """One claim word as the advertiser used it."""

    before: Clause
    after: Clause
    needs: frozenset[str]
    """The words without which the claim says something else."""
    asked: bool

    @classmethod
    def of(cls, sentence: Sentence, number: int, at: int) -> "Statement":
        clause = sentence.clauses[number]
        word, before, after = clause[at], clause[:at], clause[at + 1 :]
        name = name_at(after)
        # "10 cheap tents" are 10 tents, but the "best cheap tents" are not the best tents.
        needs = {*name[-1:], *(part for part in name if part in english.UNITS or not word.isdigit())} - {"online"}
        if not name or (word == "free" and before[-1:] and before[-1] in english.FREE_OF):
            adjacent = list(takewhile(is_content, reversed(before)))[:2]
            needs.update(adjacent or list(filter(is_content, before))[-1:])
        if _is_offer(word):
            following = sentence.clauses[number + 1 : number + 2]
            rest = after + [part for other in following if other[0] in english.CONDITIONS for part in other]
            if english.CONDITIONS.intersection(rest):
                needs.update(part for part in rest if is_content(part) or part in english.CONDITIONS)
            if "buy" in before and "get" in before:
                needs.update(filter(is_content, before))
        return cls(before, after, frozenset(needs), sentence.asks)

    def bears_out(self, before: Sequence[str], after: Sequence[str], *, asked: bool, subject: set[str]) -> bool:
        """Whether a headline may put these words around the claim. `subject` names the advertiser and the topic."""
        return (
            (asked or not self.asked)
            and self.needs <= {*before, *after}
            and _qualifiers(before) == _qualifiers(self.before)
            and all(word in self.before or word in subject for word in before if is_content(word))
            and all(word in self.after for word in name_at(after))
            and all(word in self.after or (word in subject and not self._aims) for word in after if is_content(word))
        )

    @property
    def _aims(self) -> bool:
        """Whether the claim goes on to say what it is for, as in "20% off on tents"."""
        return any(map(is_content, self.after[len(name_at(self.after)) :]))


def statements(sentence: Sentence) -> Iterator[tuple[str, Statement]]:
    for number, clause in enumerate(sentence.clauses):
        for at, word in enumerate(clause):
            if is_claim(word):
                yield word, Statement.of(sentence, number, at)


def _is_offer(word: str) -> bool:
    """Whether a claim is about what something costs."""
    priced = is_number(word) and not (word[0].isdigit() and word[-1].isalnum())
    return priced or word in ("free", "complimentary", "off", "unlimited")


def _qualifiers(before: Sequence[str]) -> frozenset[str]:
    return english.QUALIFIERS.intersection(before[-_REACH:])
