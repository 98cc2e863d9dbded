"""The network: one vector a token, four labels on each, and a GRU that points at the tokens not yet used."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from rewriter.chunks import Role
from rewriter.folder import WEIGHTS
from rewriter.pointer.pieces import SHAPES, Batch, Pieces

_SIZES = "pointer.json"
_RELATIONS = 6
_FINER_RELATIONS = 4
_MOVES = 4
_PAIR_WIDTH = 64
NEVER = -1e4


class Tags(NamedTuple):
    """Logits."""

    roles: Tensor  # (titles, tokens, roles)
    opens: Tensor  # (titles, tokens)
    heads: Tensor  # (titles, tokens)
    core: Tensor  # (titles, tokens)


class Memory(NamedTuple):
    """What the decoder reads."""

    values: Tensor  # (titles, tokens, width)
    keys: Tensor  # (titles, tokens, width)
    gates: Tensor  # (titles, tokens, relations)
    padding: Tensor  # (titles, tokens)
    summary: Tensor  # (titles, width)


class PointerNetwork(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Any, *, streams: int, width: int) -> None:
        """`streams` is the n of the future n-gram loss."""
        super().__init__()
        hidden = encoder.config.hidden_size
        self.sizes = {"streams": streams, "width": width}
        self.pieces = Pieces(tokenizer)
        self.encoder = encoder
        self.encoder.pooler = None
        self.shapes = nn.Embedding(SHAPES, encoder.get_input_embeddings().embedding_dim)
        nn.init.zeros_(self.shapes.weight)
        self.tagger = nn.Sequential(nn.Linear(3 * hidden, width), nn.GELU(), nn.Linear(width, len(Role) + 3))
        self.neighbours = nn.Sequential(nn.Linear(3 * hidden, hidden), nn.GELU())
        self.project = nn.Linear(hidden, 2 * width + _RELATIONS)
        self.summarise = nn.Linear(hidden, width)
        self.moves = nn.Linear(_MOVES, width)
        self.gru = nn.GRU(width, width, batch_first=True)
        self.query = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.GELU(), nn.Linear(2 * width, streams * (width + _RELATIONS))
        )
        self.pairs = _PairScorer(2 * width, width, _RELATIONS + _FINER_RELATIONS)

    @property
    def device(self) -> torch.device:
        return self.shapes.weight.device

    def encode(self, batch: Batch) -> Tensor:
        """(titles, 1 + tokens, hidden): the mean of the encoder's own marks, then of each token's pieces."""
        real = batch.shapes > 0
        embedded = self.encoder.get_input_embeddings()(batch.ids) + self.shapes(batch.shapes)
        states = self.encoder(inputs_embeds=embedded, attention_mask=real).last_hidden_state
        slots = torch.arange(batch.width + 1, device=states.device)
        members = ((batch.owners[:, None] == slots[:, None]) & real[:, None]).to(states.dtype)
        return members / members.sum(2, keepdim=True).clamp(min=1) @ states

    def tag(self, vectors: Tensor) -> Tags:
        logits = self.tagger(_with_neighbours(vectors)).float()
        return Tags(logits[..., : len(Role)], *logits[..., len(Role) :].unbind(2))

    def remember(self, vectors: Tensor, lengths: Tensor) -> Memory:
        width = self.sizes["width"]
        tokens = vectors[:, 1:] + self.neighbours(_with_neighbours(vectors))
        values, keys, gates = self.project(tokens).split([width, width, _RELATIONS], 2)
        padding = torch.arange(values.shape[1], device=values.device) >= lengths[:, None]
        return Memory(values, keys, gates, padding, self.summarise(vectors[:, 0]).tanh())

    def inputs(self, memory: Memory, before: Tensor, previous: Tensor) -> Tensor:
        """(titles, states, width): what the decoder is fed after pointing at `before` and then `previous`."""
        jump, last = previous - before, (~memory.padding).sum(1, keepdim=True) - 1
        moves = torch.stack([jump == 1, jump > 1, jump < 0, previous == last], 2)
        return _at(memory, previous) + self.moves(moves.to(memory.values.dtype))

    def advance(self, fed: Tensor, state: Tensor | None = None) -> Tensor:
        """(rows, steps, width): the decoder's states, from nothing or from `state`. Always worked out in fp32."""
        with torch.autocast(fed.device.type, enabled=False):
            return self.gru(fed.float(), None if state is None else state[None].float())[0].to(fed.dtype)

    def point(self, memory: Memory, states: Tensor, previous: Tensor, used: Tensor) -> Tensor:
        """(titles, states, streams, tokens): log-probabilities of the next token, the one after it, and so on.

        A state is a step of one order in training, and one order of the beam in decoding. `used` is (titles, states,
        tokens). Beside content, a token scores by where it stands in the input relative to those already taken.
        """
        free = ~(used | memory.padding[:, None])
        index = torch.arange(free.shape[2], device=free.device)
        offset, drift = index - previous[..., None], index - used.sum(2, keepdim=True)
        opens_run = free & ~nn.functional.pad(free[..., :-1], (1, 0))
        ends_run = free & ~nn.functional.pad(free[..., 1:], (0, 1))
        ahead = free & (offset > 0)
        places = [offset == 1, offset == 2, free.cumsum(2) == 1, ahead.cumsum(2) == 1, opens_run, ahead]
        finer = torch.stack([*places, drift == 0, drift.abs() <= 2, ends_run, offset == -1], 3).to(states.dtype)
        relations = finer[..., :_RELATIONS]  # (titles, states, tokens, relations)

        def mean(mask: Tensor) -> Tensor:
            return (mask / mask.sum(2, keepdim=True).clamp(min=1)).to(states.dtype) @ memory.values

        context = self.query[:-1](torch.cat([states, _at(memory, previous), mean(free), mean(opens_run)], 2))
        width = self.sizes["width"]
        queries, gates = self.query[-1](context).unflatten(2, (-1, width + _RELATIONS)).split([width, _RELATIONS], 3)
        content = torch.einsum("bsnw,btw->bsnt", queries, memory.keys).float() / width**0.5
        by_state = (relations[:, :, None] * gates[:, :, :, None]).float().sum(4)
        by_token = (relations * memory.gates[:, None]).float().sum(3)[:, :, None]
        by_pair = self.pairs(context, memory.values, finer).float()[:, :, None]
        return (content + by_state + by_token + by_pair).masked_fill(~free[:, :, None], NEVER).log_softmax(3)

    def follow(self, memory: Memory, orders: Tensor) -> Tensor:
        """`point` at every step of given orders, (titles, tokens), whose padding points at itself."""
        path = nn.functional.pad(orders, (2, 0), value=-1)
        before, previous = path[:, :-2], path[:, 1:-1]
        states = self.advance(self.inputs(memory, before, previous))
        steps = torch.arange(orders.shape[1], device=orders.device)
        return self.point(memory, states, previous, orders.argsort(1)[:, None] < steps[:, None])

    def save(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        self.pieces.tokenizer.save_pretrained(folder)
        (folder / _SIZES).write_text(json.dumps(self.sizes), encoding="utf-8")
        save_file({name: weight.cpu().clone() for name, weight in self.state_dict().items()}, folder / WEIGHTS)

    @classmethod
    def load(cls, folder: Path) -> "PointerNetwork":
        encoder = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder))
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        network = cls(encoder, tokenizer, **json.loads((folder / _SIZES).read_bytes()))
        weights = load_file(folder / WEIGHTS)
        # Format 1 has no output for `core`. Zeros give every word even odds.
        for name in ("tagger.2.weight", "tagger.2.bias"):
            if len(weights[name]) == len(Role) + 2:
                weights[name] = torch.cat([weights[name], torch.zeros_like(weights[name][:1])])
        # Nor has it `neighbours`, `moves` or `pairs`, which add nothing when they are zero.
        later = {name: torch.zeros_like(weight) for name, weight in network.state_dict().items() if name not in weights}
        network.load_state_dict(weights | later)
        return network


class _PairScorer(nn.Module):
    """A small layer over each state and token together, for what their dot product cannot say."""

    def __init__(self, state: int, token: int, relations: int) -> None:
        super().__init__()
        self.state, self.token, self.relations = (nn.Linear(size, _PAIR_WIDTH) for size in (state, token, relations))
        self.score = nn.Linear(_PAIR_WIDTH, 1)

    def forward(self, states: Tensor, tokens: Tensor, relations: Tensor) -> Tensor:
        """(titles, states, tokens)."""
        pairs = self.state(states)[:, :, None] + self.token(tokens)[:, None] + self.relations(relations)
        return self.score(nn.functional.gelu(pairs))[..., 0]


def _with_neighbours(vectors: Tensor) -> Tensor:
    """(titles, tokens, 3 * hidden): each token's vector between those of the tokens beside it."""
    return torch.cat([vectors[:, :-1], vectors[:, 1:], nn.functional.pad(vectors[:, 2:], (0, 0, 0, 1))], 2)


def _at(memory: Memory, places: Tensor) -> Tensor:
    """(titles, states, width): the values of these tokens, and the summary for -1, which is the start."""
    table = torch.cat([memory.summary[:, None], memory.values], 1)
    return table.gather(1, (places + 1)[..., None].expand(-1, -1, table.shape[2]))
