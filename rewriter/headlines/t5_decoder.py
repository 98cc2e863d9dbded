"""T5's decoder, one step at a time, doing only the work that a guarded beam search needs.

Unlike `generate`, it keeps one copy of an ad's keys and values for all of its beams, computes only the beams that
are still alive, and scores a few thousand pieces where the vocabulary has 32,000.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from rewriter.headlines.network import Decoder, Source

if TYPE_CHECKING:
    from rewriter.headlines.t5 import T5

USUAL_PIECES = 2048


class T5Decoder(Decoder):
    def __init__(self, network: "T5", sources: Sequence[Source], options: Tensor) -> None:
        model = network.model
        self._stack, self._heads, self._scale = model.decoder, model.config.num_heads, network.scale
        encoded, mask = network.encode(sources)
        self.salience = network.heads.marker(encoded).squeeze(2).float().sigmoid()
        self._mask = encoded.new_zeros(mask.shape).masked_fill(~mask, -torch.inf)[:, None, None, :]
        crossing = [block.layer[1].EncDecAttention for block in self._stack.block]
        self._source = [
            (self._split(layer.k(encoded)).contiguous(), self._split(layer.v(encoded)).contiguous())
            for layer in crossing
        ]
        self._ads = torch.arange(len(sources), device=options.device)
        self._past: list[tuple[Tensor, Tensor]] = []
        # The softmax runs over an ad's options and the pieces that headlines usually hold: nearly all the probability.
        usual = network.heads.usage.topk(min(USUAL_PIECES, len(network.heads.usage))).indices
        self._usual, self._options = model.lm_head.weight[usual], model.lm_head.weight[options]
        self._counted = torch.isin(options, usual) | (options < 0)

    def step(self, ads: Tensor, parents: Tensor, pieces: Tensor) -> Tensor:
        if 3 * len(live := ads.unique()) <= 2 * len(self._ads):
            self._keep(live)
        ads = torch.searchsorted(self._ads, ads)
        seats = torch.arange(len(ads), device=ads.device) - torch.searchsorted(ads, ads)
        shape = (len(self._mask), int(seats.max()) + 1)

        def by_ad(rows: Tensor) -> Tensor:
            grid = rows.new_zeros(*shape, rows.shape[1])
            grid[ads, seats] = rows
            return grid

        hidden = self._stack.embed_tokens(pieces)  # (rows, width)
        length = self._past[0][0].shape[2] + 1 if self._past else 1
        bias = self._stack.block[0].layer[0].SelfAttention.compute_bias(length, length)[:, :, -1:]
        past = []
        for number, block in enumerate(self._stack.block):
            own, crossing, forward = block.layer
            normed, layer = own.layer_norm(hidden)[:, None], own.SelfAttention
            keys, values = self._split(layer.k(normed)), self._split(layer.v(normed))
            if self._past:
                keys = torch.cat([self._past[number][0][parents], keys], 2)
                values = torch.cat([self._past[number][1][parents], values], 2)
            past.append((keys, values))
            heard = _attend(self._split(layer.q(normed)), keys, values, bias)
            hidden = hidden + layer.o(heard.flatten(1))

            layer = crossing.EncDecAttention
            queries = self._split(by_ad(layer.q(crossing.layer_norm(hidden))))  # (ads, heads, beams, head width)
            heard = _attend(queries, *self._source[number], self._mask)
            hidden = forward(hidden + layer.o(heard[ads, :, seats].flatten(1)))
        self._past = past

        hidden = self._stack.final_layer_norm(hidden) * self._scale
        logits = (by_ad(hidden) @ self._options.mT)[ads, seats].float()
        every = torch.cat([(hidden @ self._usual.T).float(), logits.masked_fill(self._counted[ads], -torch.inf)], 1)
        return logits - every.logsumexp(1, keepdim=True)

    def _keep(self, ads: Tensor) -> None:
        """Forget the ads whose searches have ended."""
        kept, self._ads = torch.searchsorted(self._ads, ads), ads
        self._mask, self._options, self._counted = self._mask[kept], self._options[kept], self._counted[kept]
        self._source = [(keys[kept], values[kept]) for keys, values in self._source]

    def _split(self, states: Tensor) -> Tensor:
        """(batch, time, heads x width) as (batch, heads, time, width)."""
        return states.unflatten(2, (self._heads, -1)).transpose(1, 2)


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """On texts this short, plain products are twice as fast as the fused kernel."""
    return (queries @ keys.mT + bias).softmax(3) @ values
