"""Turns titles into the encoder's word pieces, and remembers which token each piece belongs to."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

SHAPES = 12
_PIECES_PER_TOKEN = 4
_REMEMBERED = 20_000

Encoded = tuple[list[int], list[int]]
"""A title's piece ids, and a code for each piece: its token's index, times SHAPES, plus its shape."""
Table = NDArray[np.int32]
"""Encoded titles as one padded array, (titles, 2, pieces), which costs little to send to another process."""


class Batch(NamedTuple):
    ids: Tensor  # (titles, pieces)
    shapes: Tensor  # (titles, pieces); 0 is padding
    owners: Tensor  # (titles, pieces): the token's index plus one, or 0 for padding and the encoder's own marks
    lengths: Tensor  # (titles,), in tokens
    width: int
    """The most tokens in a title."""

    @classmethod
    def of(cls, table: Table, device: torch.device) -> "Batch":
        filled = np.count_nonzero(table[:, 1].any(0))
        # Copied by numpy and widened on the device: torch's CPU threads, once woken, spin on cores that workers need.
        ids, codes = torch.from_numpy(table[..., :filled].copy()).to(device).long().unbind(1)
        owners = codes // SHAPES
        return cls(ids, codes % SHAPES, owners, owners.amax(1), most_tokens(table))


class Pieces:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._known: dict[str, tuple[list[int], list[int]]] = {}
        marks = tokenizer("")["input_ids"]
        self._opening, self._closing = marks[:1], marks[1:]

    def encode(self, titles: Sequence[Sequence[str]]) -> list[Encoded]:
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known = self._known
        if new := list({token for title in titles for token in title}.difference(known)):
            self._learn(new)
        encoded = []
        for title in titles:
            ids, codes = list(self._opening), [1] * len(self._opening)
            for number, token in enumerate(title, 1):
                pieces, shapes = known[token]
                ids += pieces
                codes += [number * SHAPES + shape for shape in shapes]
            encoded.append((ids + self._closing, codes + [1] * len(self._closing)))
        return encoded

    def table(self, titles: Sequence[Encoded]) -> Table:
        sizes = np.array([len(ids) for ids, _ in titles])
        filled = np.arange(sizes.max(initial=0)) < sizes[:, None]
        table = np.zeros((len(titles), 2, filled.shape[1]), dtype=np.int32)
        table[:, 0] = self.tokenizer.pad_token_id or 0
        for row in (0, 1):
            table[:, row][filled] = np.fromiter(chain.from_iterable(title[row] for title in titles), np.int32)
        return table

    def batch(self, titles: Sequence[Encoded], device: torch.device) -> Batch:
        return Batch.of(self.table(titles), device)

    def _learn(self, tokens: list[str]) -> None:
        # The leading space matters to byte-level tokenizers. Half a surrogate pair would stop any of them.
        texts = [" " + token.encode(errors="replace").decode() for token in tokens]
        for token, ids in zip(tokens, self.tokenizer(texts, add_special_tokens=False)["input_ids"], strict=True):
            # The middle of a long part number tells the model nothing, and costs as much as real words.
            ids = ids[: _PIECES_PER_TOKEN - 1] + ids[-1:] if len(ids) > _PIECES_PER_TOKEN else ids
            ids = ids or [self.tokenizer.unk_token_id or 0]
            shape = 2 + 2 * _case(token)
            self._known[token] = ids, [shape] + [shape + 1] * (len(ids) - 1)


def most_tokens(table: Table) -> int:
    return int(table[:, 1].max(initial=0)) // SHAPES


def _case(token: str) -> int:
    """What an uncased encoder cannot see."""
    return (
        0 if token.islower() else 1 if token.istitle() else 2 if token.isupper() else 3 if token.lower() != token else 4
    )
