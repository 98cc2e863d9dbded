"""Corrects ProphetNet's relative position bias, whose axes transformers 5 mixes up.

There, the predicting streams' bias is laid out as (batch, time, stream, head) and read as (batch, stream, head, time),
so a logit depends on later tokens and on padding. Training would learn to read the answer.
"""

import torch
from torch import Tensor, nn
from transformers.models.prophetnet.modeling_prophetnet import ProphetNetNgramSelfAttention, compute_relative_buckets


class CorrectedAttention(ProphetNetNgramSelfAttention):
    def get_predict_relative_pos_embeddings(
        self, hidden_states: Tensor, attn_weights: Tensor, position_ids: Tensor, buckets: Tensor | None
    ) -> Tensor:
        """(batch, stream, head, time, keys), from states of (batch, time, stream, hidden)."""
        if buckets is None:  # Decoding one step from a cache.
            distances = torch.arange(attn_weights.shape[-1], device=position_ids.device) - position_ids[..., None]
            buckets = compute_relative_buckets(self.num_buckets, self.relative_max_distance, distances, False)
        bias = self.relative_pos_embeddings(hidden_states).unflatten(3, (self.num_buckets, self.num_attn_heads))
        return bias.permute(0, 2, 4, 1, 3).gather(4, buckets[:, None, None].long().expand(attn_weights.shape))


def correct(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, ProphetNetNgramSelfAttention):
            module.__class__ = CorrectedAttention
