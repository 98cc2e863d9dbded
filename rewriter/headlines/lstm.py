"""The paper's two models: an LSTM encoder-decoder with global "general" attention, and its pointer-generator."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from rewriter.folder import WEIGHTS
from rewriter.headlines.network import Decoder, Example, Network, Pieces, Source

_SHAPE = "lstm.json"
_PADDING, _UNKNOWN, _START, _END = range(4)
_MOST_WORDS = 30_000
_LEAST_USES = 3
_TINY = 1e-12


def vocabulary_of(ads: Iterable[Sequence[str]]) -> list[str]:
    """The tokens that several ads use. The rest stay unknown, which is how the pointer learns to copy."""
    counts = Counter(token for ad in ads for token in sorted({token.lower() for token in ad}))
    return [token for token, count in counts.most_common(_MOST_WORDS) if count >= _LEAST_USES]


class Memory(NamedTuple):
    pieces: Tensor  # (rows, source)
    states: Tensor  # (rows, source, width)
    keys: Tensor  # W_a times the states


class State(NamedTuple):
    hidden: Tensor
    cell: Tensor
    attended: Tensor  # the paper's h~


class Lstm(Network):
    batch_size = 32
    epochs = 10
    start, end = _START, _END

    def __init__(self, words: Sequence[str], *, copies: bool, width: int = 256) -> None:
        super().__init__()
        self._shape = {"words": list(words), "copies": copies, "width": width}
        self.words = dict(enumerate(words, _END + 1))
        self._numbers = {word: number for number, word in self.words.items()}
        self._size = len(words) + _END + 1
        self.embedding = nn.Embedding(self._size, width // 2)
        self.encoder = nn.LSTM(width // 2, width // 2, batch_first=True, bidirectional=True)
        self.cell = nn.LSTMCell(width // 2 + width, width)
        self.general = nn.Linear(width, width, bias=False)  # W_a, Eq. 6
        self.combine = nn.Linear(2 * width, width, bias=False)  # W_c, Eq. 7
        self.output = nn.Linear(width, self._size)  # W_s, Eq. 8
        self.switch = nn.Linear(2 * width, 1) if copies else None  # Eq. 10
        self.dropout = nn.Dropout(0.3)

    @classmethod
    def load(cls, folder: Path) -> "Lstm":
        network = cls(**json.loads((folder / _SHAPE).read_bytes()))
        load_model(network, folder / WEIGHTS)
        return network

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / _SHAPE).write_text(json.dumps(self._shape), encoding="utf-8")
        # On a GPU, cuDNN keeps an LSTM's weights as views of one buffer, which safetensors refuses.
        save_model(deepcopy(self).cpu(), str(folder / WEIGHTS))

    def spell(self, token: str) -> Pieces:
        """An unknown word gets a number of its own, past the vocabulary, by which the pointer can find it."""
        word = token.lower()
        return (self._numbers.get(word) or self._size + zlib.crc32(word.encode()),)

    def knows(self, word: str) -> bool:
        return word in self._numbers

    def forward(self, batch: list[Example]) -> Tensor:
        return self.surprise(batch) / sum(len(example.target) for example in batch)

    def surprise(self, batch: Sequence[Example]) -> Tensor:
        """A word that the model can neither write nor copy is scored as the unknown word."""
        memory, state = self.encode([example.source for example in batch])
        targets = self.padded([example.target for example in batch], _PADDING)
        copyable = (targets[:, :, None] == memory.pieces[:, None]).any(2) & (self.switch is not None)
        wanted = torch.where(copyable, targets, self._known(targets))
        fed, steps = torch.full_like(targets[:, 0], _START), []
        for at in range(targets.shape[1]):
            scores, state = self.step(memory, state, fed, wanted[:, at, None])
            steps.append(scores)
            fed = targets[:, at]
        return -torch.cat(steps, 1)[targets != _PADDING].sum()

    def encode(self, sources: Sequence[Source]) -> tuple[Memory, State]:
        pieces = self.padded([source.pieces for source in sources], _PADDING)
        embedded = self.dropout(self.embedding(self._known(pieces)))
        lengths = torch.tensor([len(source.pieces) for source in sources])
        packed, last = self.encoder(pack_padded_sequence(embedded, lengths, batch_first=True, enforce_sorted=False))
        states = pad_packed_sequence(packed, batch_first=True)[0]
        hidden, cell = (torch.cat(tuple(directions), 1) for directions in last)
        return Memory(pieces, states, self.general(states)), State(hidden, cell, torch.zeros_like(hidden))

    def step(self, memory: Memory, state: State, fed: Tensor, options: Tensor) -> tuple[Tensor, State]:
        """(rows, options): the log-probability that each option comes after the piece `fed`."""
        read = torch.cat([self.dropout(self.embedding(self._known(fed))), state.attended], 1)
        hidden, cell = self.cell(read, (state.hidden, state.cell))
        scores = (memory.keys * hidden[:, None]).sum(2).float()
        attention = scores.masked_fill(memory.pieces == _PADDING, -torch.inf).softmax(1)  # Eq. 5
        both = torch.cat([(attention[:, :, None] * memory.states).sum(1).to(hidden.dtype), hidden], 1)
        attended = self.dropout(self.combine(both).tanh())
        chances = self.output(attended).float().softmax(1).gather(1, self._known(options)) * (options < self._size)
        if self.switch is not None:
            generates = self.switch(both).float().sigmoid()
            copied = (attention[:, None] * (options[:, :, None] == memory.pieces[:, None])).sum(2)
            chances = generates * chances + (1 - generates) * copied
        return (chances + _TINY).log(), State(hidden, cell, attended)

    def _known(self, pieces: Tensor) -> Tensor:
        return pieces.masked_fill((pieces < 0) | (pieces >= self._size), _UNKNOWN)

    def decoder(self, sources: Sequence[Source], options: Tensor) -> Decoder:
        return _LstmDecoder(self, sources, options)

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.parameters()), "lr": 3e-3}]


class _LstmDecoder(Decoder):
    def __init__(self, network: Lstm, sources: Sequence[Source], options: Tensor) -> None:
        self._network, self._options = network, options
        self._memory, self._state = network.encode(sources)

    def step(self, ads: Tensor, parents: Tensor, pieces: Tensor) -> Tensor:
        memory, state = Memory(*(part[ads] for part in self._memory)), State(*(part[parents] for part in self._state))
        scores, self._state = self._network.step(memory, state, pieces, self._options[ads])
        return scores
