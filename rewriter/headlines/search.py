"""A beam search that can spell only the words which an ad supports."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch

from rewriter.headlines.claims import Evidence, repeats
from rewriter.headlines.network import Network, Source
from rewriter.headlines.text import HEADLINE_LIMIT, is_word, width

_MARGIN = 3.5
"""A beginning that is this much less likely than the best, in nats, is given up."""
_MOST_STEPS = 24


@dataclass(slots=True)
class _Node:
    """A trie of spellings. Its edges are indexes into the ad's options."""

    edges: dict[int, "_Node"] = field(default_factory=dict)
    word: str = ""


class _Beam(NamedTuple):
    score: float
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

    def __init__(self, network: Network, words: Sequence[str], evidence: Evidence, beams: int) -> None:
        self._evidence, self._size = evidence, beams
        places = {network.end: 0}
        self._root = _Node()
        for word in words:
            node = self._root
            for piece in network.spell(word):
                option = places.setdefault(piece, len(places))
                node = node.edges.get(option) or node.edges.setdefault(option, _Node())
            node.word = node.word or word
        self.options = list(places)
        self.beams = [_Beam(0.0, (), self._root, 0, 0)]
        self.found: list[Found] = []
        self._best = -torch.inf

    def advance(self, first_row: int, scores: Sequence[Sequence[float]], ranked: Sequence[Sequence[int]]) -> None:
        """Take a step, given each row's log-probabilities and its likeliest options."""
        grown = [
            longer
            for row, beam in enumerate(self.beams, first_row)
            for longer in self._grow(beam, row, scores[row], ranked[row])
        ]
        grown.sort(key=lambda beam: -beam.score)
        floor = max(self._best, grown[0].score if grown else 0) - _MARGIN - self._size / 8
        self.beams = []
        for beam in grown:
            if beam.score < floor or len(self.beams) == self._size:
                break
            if beam.node.edges or self._may_end(beam):
                self.beams.append(beam)

    def _grow(self, beam: _Beam, row: int, scores: Sequence[float], ranked: Sequence[int]) -> Iterator[_Beam]:
        node, words = beam.node, beam.words
        if node is not self._root:
            for option, child in node.edges.items():
                yield _Beam(beam.score + scores[option], words, child, row, option)
            if not node.word or (node.edges and not self._may_end(beam)):
                return
            words = (*words, node.word)
            self.found.append(Found(words, beam.score + scores[0]))
            self._best = max(self._best, beam.score + scores[0])
        for option in ranked:
            if child := self._root.edges.get(option):
                yield _Beam(beam.score + scores[option], words, child, row, option)

    def _may_end(self, beam: _Beam) -> bool:
        """Whether the word that is being spelled may end here."""
        word, before = beam.node.word, beam.words
        if not before:
            return is_word(word)
        return (
            sum(width(part) + (part not in ",:?") for part in (*before, word)) <= HEADLINE_LIMIT + 1
            and (is_word(word) or is_word(before[-1]))
            and not repeats((*before, word))
            and self._evidence.may_join(before[-1].lower(), word.lower())
        )


def run(
    network: Network, sources: Sequence[Source], searches: Sequence[Search], beams: int
) -> list[Mapping[str, float]]:
    """Run the searches to their ends. Returns each ad's salient words, where the model marks any."""
    options = network.padded([search.options for search in searches], -1)
    decoder = network.decoder(sources, options)
    rows = [(number, number, network.start) for number in range(len(searches))]
    for _ in range(_MOST_STEPS):
        ads, parents, pieces = torch.tensor(rows, device=network.device).T.contiguous()
        scores = decoder.step(ads, parents, pieces).masked_fill(options[ads] < 0, -torch.inf)
        ranked = scores.topk(min(beams + 4, scores.shape[1])).indices.tolist()
        listed, first, rows = scores.tolist(), 0, []
        for number, search in enumerate(searches):
            if count := len(search.beams):
                search.advance(first, listed, ranked)
                rows += [(number, beam.parent, search.options[beam.option]) for beam in search.beams]
                first += count
        if not rows:
            break
    if decoder.salience is None:
        return [{} for _ in sources]
    return [_salient(source, marks) for source, marks in zip(sources, decoder.salience.tolist(), strict=True)]


def _salient(source: Source, marks: list[float]) -> dict[str, float]:
    chances: dict[str, float] = {}
    for word, start in zip(source.words, source.starts, strict=True):
        chances[word.lower()] = max(marks[start], chances.get(word.lower(), 0))
    return chances
