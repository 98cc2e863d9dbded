"""A beam search that can spell only the words which an ad supports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from rewriter.headlines.claims import Evidence, repeats
from rewriter.headlines.network import Network, Source
from rewriter.headlines.text import HEADLINE_LIMIT, headline_of, is_word, width

_MARGIN = 2.5
"""A beginning that is this much less promising than the best, in nats, is given up."""
_REWARD = 3.0
"""What a word that the model has marked adds to a beginning's promise. Likelihood alone favours short headlines."""
_MOST_STEPS = 16


@dataclass(slots=True)
class _Node:
    """A trie of spellings. Its edges are indexes into the ad's options."""

    edges: dict[int, "_Node"] = field(default_factory=dict)
    word: str = ""
    reward: float = 0.0
    """The most that a word spelled through here can earn."""


class _Beam(NamedTuple):
    promise: float
    likelihood: float
    words: tuple[str, ...]
    node: _Node
    """How far the next word has been spelled."""
    parent: int
    option: int


class Found(NamedTuple):
    words: tuple[str, ...]
    likelihood: float
    """In nats."""


class Search:
    """One ad's beams."""

    def __init__(self, network: Network, source: Source, words: Sequence[str], evidence: Evidence, beams: int) -> None:
        self.source, self.size, self._evidence = source, beams, evidence
        places = {network.end: 0}
        self._root = _Node()
        self._paths: dict[str, list[_Node]] = {}
        for word in words:
            path = [self._root]
            for piece in network.spell(word):
                edges, option = path[-1].edges, places.setdefault(piece, len(places))
                path.append(edges.get(option) or edges.setdefault(option, _Node()))
            path[-1].word = path[-1].word or word
            self._paths[word.lower()] = path[1:]
        self.options = list(places)
        self.beams = [_Beam(0.0, 0.0, (), self._root, 0, 0)]
        self.found: list[Found] = []
        self.marks: dict[str, float] = {}
        """Each lower-case word's chance of being in the headline, where the model can tell."""
        self._best = -torch.inf

    def mark(self, salience: Sequence[float]) -> None:
        for word, start in zip(map(str.lower, self.source.words), self.source.starts, strict=True):
            if is_word(word):
                self.marks[word] = max(salience[start], self.marks.get(word, 0))
                for node in self._paths.get(word, ()):
                    node.reward = max(node.reward, _REWARD * salience[start])

    def advance(self, first_row: int, scores: Sequence[Sequence[float]], ranked: Sequence[Sequence[int]]) -> None:
        """Take a step, given each row's log-probabilities and its likeliest options."""
        grown = [
            longer
            for row, beam in enumerate(self.beams, first_row)
            for longer in self._grow(beam, row, scores[row], ranked[row])
        ]
        grown.sort(key=lambda beam: -beam.promise)
        self.beams = []
        for beam in grown:
            lead = max(self._best, (self.beams or [beam])[0].promise)
            if beam.promise < lead - _MARGIN - self.size / 8 or len(self.beams) == self.size:
                break
            if beam.node.edges or self._may_end(beam):
                self.beams.append(beam)

    def _grow(self, beam: _Beam, row: int, scores: Sequence[float], ranked: Sequence[int]) -> Iterator[_Beam]:
        promise, likelihood, words, node, _, _ = beam
        if node is not self._root:
            for option, child in node.edges.items():
                score = scores[option]
                yield _Beam(promise + score + child.reward - node.reward, likelihood + score, words, child, row, option)
            if not node.word or (node.edges and not self._may_end(beam)):
                return
            words = (*words, node.word)
            self.found.append(Found(words, likelihood + scores[0]))
            if promise + scores[0] > self._best and self._evidence.passes(headline_of(words)):
                self._best = promise + scores[0]
        for option in ranked:
            if first := self._root.edges.get(option):
                score = scores[option]
                yield _Beam(promise + score + first.reward, likelihood + score, words, first, row, option)

    def _may_end(self, beam: _Beam) -> bool:
        """Whether the word that is being spelled may end here."""
        word, before = beam.node.word, beam.words
        if not before:
            return is_word(word)
        return (
            sum(width(part) + (part not in ",:?") for part in (*before, word)) <= HEADLINE_LIMIT + 1
            and (is_word(word) or is_word(before[-1]))
            and self._evidence.may_go_on((*before, word))
            and not repeats((*before, word))
        )


def run(network: Network, searches: Sequence[Search]) -> None:
    """Run the searches to their ends, as one batch."""
    options = network.padded([search.options for search in searches], -1)
    decoder = network.decoder([search.source for search in searches], options)
    if decoder.salience is not None:
        for search, salience in zip(searches, decoder.salience.tolist(), strict=True):
            search.mark(salience)
    tried = min(searches[0].size + 4, options.shape[1])
    rows = [(number, number, network.start) for number in range(len(searches))]
    for _ in range(_MOST_STEPS):
        ads, parents, pieces = torch.tensor(rows, device=network.device).T.contiguous()
        scores = decoder.step(ads, parents, pieces).masked_fill(options[ads] < 0, -torch.inf)
        listed, ranked = scores.tolist(), scores.topk(tried).indices.tolist()
        first, rows = 0, []
        for number, search in enumerate(searches):
            if count := len(search.beams):
                search.advance(first, listed, ranked)
                rows += [(number, beam.parent, search.options[beam.option]) for beam in search.beams]
                first += count
        if not rows:
            break
