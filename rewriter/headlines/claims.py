"""The claim guard: finds what a headline says that its ad does not. The rules are listed in docs/headlines.md."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, groupby, pairwise, product, takewhile

from rewriter.headlines import english
from rewriter.headlines.ad import Ad
from rewriter.headlines.english import is_claim, is_content, root
from rewriter.headlines.statements import Sentence, Statement, is_naming, name_at, sentences, statements
from rewriter.headlines.text import HEADLINE_LIMIT, is_word, tokens, width
from rewriter.product import Product

_LETTERS = re.compile(r"[^\W\d_]{2,}")
_AFTER_A_NAME = english.GIFTS | english.OFFERS | english.TAILS


def unsupported_claims(headline: str, product: Product) -> list[str]:
    """The words and phrases of the headline that the ad does not support. Empty when it invents nothing."""
    return Evidence(Ad.read(product)).unsupported(headline)


class Facts:
    """An index of some sentences."""

    def __init__(self, said: Iterable[Sentence]) -> None:
        self.affirmed: set[str] = set()
        """Words that occur outside a negation."""
        self.places: defaultdict[str, set[int]] = defaultdict(set)
        """The sentences that each word is in."""
        self.related: set[tuple[str, str]] = set()
        """Pairs of words that share a clause."""
        self.compounds: set[tuple[str, str]] = set()
        self.neighbours: set[tuple[str, str]] = set()
        self.heads: set[str] = set()
        """Words that a name may end with: "loans" in "car loans", but not "car"."""
        self.claims: defaultdict[str, list[Statement]] = defaultdict(list)
        for number, sentence in enumerate(said):
            for word in sentence.words:
                self.places[word].add(number)
            for word, statement in statements(sentence):
                self.claims[word].append(statement)
            for clause in sentence.clauses:
                self.affirmed.update(_affirmed(clause))
                named = [word for word in clause if is_content(word)]
                self.related.update(product(named, named))
                self.compounds.update(_compounds(clause))
                self.neighbours.update(pairwise(clause))
                self.heads.update(word for word, after in _followed(clause) if _may_end(word, after))


class Evidence:
    def __init__(self, ad: Ad) -> None:
        names = [text for text in (ad.brand, *ad.site, *ad.path, ad.host) if text]
        self._names = [sentence for text in names for sentence in sentences(text)]
        self._subject = {word for sentence in self._names for word in sentence.words}
        self._glued = [word for text in names for word in tokens(text.lower()) if word.isalnum() and len(word) > 5]
        self._said = [sentence for text in ad.passages for sentence in sentences(text)]
        self._spellings = {word for text in ad.passages for word in tokens(text.lower())} | english.GRAMMAR
        self._facts = Facts([*self._said, *self._names])

    def may_go_on(self, written: Sequence[str]) -> bool:
        """False if the last of these tokens rules out every headline that begins so. Lets a search give up early."""
        *clause, last = [root(word.lower()) for word in takewhile(is_word, reversed(written))][::-1] or ["and"]
        at = max((at for at, word in enumerate(clause) if is_content(word)), default=None)
        if at is None or last in english.CONJUNCTIONS or "and" in clause[at:] or "&" in clause[at:]:
            return True
        one, between = clause[at], clause[at + 1 :]
        if any(one in name or (len(last) > 2 and last in name) for name in self._glued):
            return True
        if not is_content(last):
            return bool(between) or not is_naming(one) or one in self._facts.heads
        # After the advertiser's name, a colon may yet be put in.
        return _joins(one, between, last, self._facts, self._subject) or (not between and one in self._subject)

    def passes(self, headline: str) -> bool:
        return is_well_formed(headline) and not self.unsupported(headline)

    def unsupported(self, headline: str) -> list[str]:
        written = [token for token in tokens(headline) if is_word(token)]
        facts, subject = self._facts, self._subject
        if unglued := self._unglued({word.lower() for word in written}):
            facts = Facts([*self._said, *self._names, *unglued])
            subject = subject | {word for sentence in unglued for word in sentence.words}
        shown = {root(word.lower()): word for word in written}
        faults = _faults(list(sentences(headline)), facts, subject)
        return list(dict.fromkeys(" ".join(shown.get(word, word) for word in fault) for fault in faults))

    def _unglued(self, written: set[str]) -> list[Sentence]:
        """A name such as "gardentools" says "garden tools", if words of the headline and the ad spell all of it."""
        names = [name for name in self._glued if any(word in name != word for word in written if len(word) > 2)]
        spelled = (_spell_out(name, (written | self._spellings) - {name}) for name in names)
        return [sentence for words in spelled for sentence in sentences(" ".join(words))]


def _faults(headline: list[Sentence], facts: Facts, subject: set[str]) -> Iterator[Sequence[str]]:
    clauses = [clause for sentence in headline for clause in sentence.clauses]
    words = [word for clause in clauses for word in clause]
    if unknown := [[word] for word in words if word not in english.PLAIN and word not in facts.places]:
        yield from unknown
        return
    for clause in clauses:
        yield from ([word] for word in _affirmed(clause) if is_content(word) and word not in facts.affirmed)
        kept = {word for pair in pairwise(clause) if pair in facts.neighbours for word in pair}
        yield from ([word] for word in clause if word in english.PARTICLES and word not in kept)
        ends = [word for word, after in _followed(clause) if is_naming(word) and not is_content(after)]
        yield from ([word] for word in ends if word not in facts.heads)
        for one, other in pairwise(at for at, word in enumerate(clause) if is_content(word)):
            if not _joins(clause[one], clause[one + 1 : other], clause[other], facts, subject):
                yield clause[one : other + 1]
    asked = any(sentence.asks for sentence in headline)
    for at, word in enumerate(words):
        before, after = words[:at], words[at + 1 :]
        if is_claim(word):
            if not any(said.bears_out(before, after, asked=asked, subject=subject) for said in facts.claims[word]):
                yield [word, *name_at(after)]
        elif word in english.OFFERS:
            offered = [other for other in words if other == word or (is_naming(other) and other not in subject)]
            if not set.intersection(*(facts.places[other] for other in offered)):
                yield offered


def _joins(one: str, between: Sequence[str], other: str, facts: Facts, subject: set[str]) -> bool:
    """Words that a headline ties together must be tied in the ad: "credit card" and "loans" are not."""
    if one in english.BROWSING or "online" in (one, other):
        return True
    if between:
        return (one, other) in facts.related or (other in subject and between[-1] in ("at", "from", "with"))
    return (one, other) in facts.compounds or (one in subject and other in english.OFFERS)


def _compounds(clause: Sequence[str]) -> Iterator[tuple[str, str]]:
    """ "Quotes for car insurance" bears out "car insurance" and "insurance quotes", but not "quotes car"."""
    runs = [list(run) for content, run in groupby(clause, is_content) if content]
    for run in runs:
        yield from combinations(run, 2)
    for earlier, later in pairwise(runs):
        yield from product(later, earlier)
        if earlier[-1] in english.VERBS:  # "sell your watch"
            yield from product(earlier[-1:], later)


def _followed(clause: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word and the next. The clause's end counts as a word of grammar."""
    return pairwise([*clause, "and"])


def _may_end(word: str, after: str) -> bool:
    return not is_naming(after) or is_claim(after) or word in english.GIFTS or after in _AFTER_A_NAME


def _affirmed(clause: Sequence[str]) -> Iterator[str]:
    """The words but for each name after a negation: "no booking fee" does not affirm a fee."""
    negated = named = False
    for word in clause:
        if word in english.NEGATIONS:
            negated, named = True, False
        elif is_content(word):
            named = named or word not in english.VERBS
        elif named:
            negated = False
        if not negated:
            yield word


def _spell_out(name: str, words: set[str]) -> list[str]:
    """The fewest of the words that make up the name, or none."""
    ways: dict[int, list[str]] = {0: []}
    for stop in range(1, len(name) + 1):
        if found := [[*way, name[start:stop]] for start, way in ways.items() if name[start:stop] in words]:
            ways[stop] = min(found, key=len)
    return ways.get(len(name), [])


def repeats(words: Sequence[str]) -> bool:
    """Whether a word follows itself, or one that is more than grammar comes twice in any form."""
    lowered = [word.lower() for word in words]
    if any(one == other for one, other in pairwise(lowered)):
        return True
    parts = [root(part) for word in lowered if is_word(word) for part in _LETTERS.findall(word) or [word]]
    named = [part for part in parts if is_content(part)]
    return any(_echoes(*sorted(pair, key=len)) for pair in combinations(named, 2))


def _echoes(short: str, long: str) -> bool:
    """Also "golf" beside "smithgolf"."""
    return short == long or (len(short) > 3 and short.isalpha() and short in long)


def is_well_formed(headline: str) -> bool:
    """Whether it fits, says something, repeats nothing and does not break off."""
    parts = tokens(headline.lower())
    words = [part for part in parts if is_word(part)]
    ending = list(takewhile(lambda part: part not in ":-", reversed(parts)))  # "Kesh: Tents" claims too much
    return (
        width(headline) <= HEADLINE_LIMIT
        and any(map(is_naming, words))
        and is_word(parts[0])
        and parts[0] not in english.CONJUNCTIONS | {"of"}
        and (is_word(parts[-1]) or parts[-1] == "?")
        and (len(ending) == len(parts) or sum(map(is_content, ending)) > 1)
        and words[-1] not in english.UNFINISHED
        and not repeats(parts)
    )
