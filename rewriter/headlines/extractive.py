"""The baseline that needs no training, and every model's fallback: the ad's own best phrases."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from rewriter.headlines import english
from rewriter.headlines.ad import Ad
from rewriter.headlines.claims import Evidence
from rewriter.headlines.english import is_claim, is_content, root
from rewriter.headlines.generator import Draft, HeadlineGenerator
from rewriter.headlines.statements import is_naming
from rewriter.headlines.text import HEADLINE_LIMIT, headline_of, is_latin, is_word, tokens, width

_BREAKS_BEFORE = english.GRAMMAR | english.VERBS


class Extractor(HeadlineGenerator):
    version = "headline-rules-1"

    def _drafts(self, ads: list[tuple[Ad, Evidence]]) -> Iterable[Iterable[Draft]]:
        return (extracts(ad, {}) for ad, _ in ads)


def extracts(ad: Ad, marks: Mapping[str, float]) -> Iterator[Draft]:
    """Phrases of the ad, first those that name its subject or hold words that a model marked, and last its brand."""
    names = " ".join((ad.brand, *ad.site, *ad.path, *ad.keywords)).lower()
    counts = Counter(root(word) for text in ad.passages for word in tokens(text.lower()))

    def weight(word: str) -> float:
        if not is_naming(word):
            return -0.1 if word in english.VERBS else -0.4
        return 0.4 + (len(word) > 2 and root(word) in names) + 0.4 * (counts[root(word)] > 1) + 5 * marks.get(word, 0)

    scored: list[tuple[float, Draft]] = []
    for origin, passages in (("description", ad.descriptions), ("keywords", ad.keywords), ("landing page", ad.page)):
        for passage in passages:
            latin = is_latin(passage)
            note = f"Taken from the {origin}" + ("" if latin else ", as a whole clause: it is in another script")
            for number, clause in enumerate(_clauses(passage)):
                # The guard cannot read other scripts, so there a clause is never cut.
                for phrase in _phrases(clause) if latin else [clause]:
                    words = [word.lower() for word in phrase]
                    edges = 0.6 * (phrase[0] == clause[0]) + 0.2 * (phrase[-1] == clause[-1])
                    score = sum(map(weight, words)) + edges - 0.3 * number
                    scored.append((score, Draft(headline_of(phrase) if latin else " ".join(phrase), note)))
    yield from (draft for _, draft in sorted(scored, key=lambda pair: -pair[0]))
    yield from (Draft(headline_of(tokens(name)), "The advertiser's name") for name in (ad.brand, ad.host) if name)


def _clauses(passage: str) -> list[list[str]]:
    return [list(run) for wordy, run in groupby(tokens(passage), is_word) if wordy]


def _phrases(clause: list[str]) -> Iterator[list[str]]:
    """Runs of words that fit. A name may lose words at its start, but not its last word: that says what it is."""
    lowered = [word.lower() for word in clause]
    for start, first in enumerate(lowered):
        if start and not is_content(first) and first not in ("get", "find", "up", "no", "how"):
            continue
        for stop in range(start + 1, len(clause) + 1):
            if width(" ".join(clause[start:stop])) > HEADLINE_LIMIT:
                break
            if stop == len(clause) or (lowered[stop] in _BREAKS_BEFORE and not is_claim(lowered[stop - 1])):
                yield clause[start:stop]
