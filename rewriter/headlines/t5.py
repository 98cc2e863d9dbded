"""The default model: a pretrained T5, fine-tuned to write the headline and to mark the words that it will take."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers
from safetensors.torch import load_model, save_model
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from rewriter.errors import RewriterError
from rewriter.headlines.ad import Ad
from rewriter.headlines.network import Decoder, Example, Network, Pieces, Source
from rewriter.headlines.text import is_word
from rewriter.pretrained import open_pretrained
from rewriter.product import Product

_HEADS = "heads.safetensors"
_IGNORED = -100
_PIECES_PER_WORD = 10
_HIDDEN_SHARE = 0.2
_MARKING_WEIGHT = 3.0


class _Heads(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.marker = nn.Linear(config.d_model, 1)
        self.usage: Tensor
        self.register_buffer("usage", torch.zeros(config.vocab_size))  # the probability each piece has had in training


class T5(Network):
    batch_size = 16
    epochs = 3

    def __init__(self, name: str, *, weights: bool = True) -> None:
        super().__init__()
        kind = transformers.AutoModelForSeq2SeqLM
        self.model, self.tokenizer = open_pretrained(kind, name, weights=weights, attn_implementation="eager")
        config = self.model.config
        if config.model_type != "t5":
            raise RewriterError(f"Headlines need a T5 model, such as google/flan-t5-base, and {name} is not one.")
        if config.dense_act_fn == "gelu_new":  # the same function, in one kernel where transformers uses eight
            for block in (*self.model.encoder.block, *self.model.decoder.block):
                block.layer[-1].DenseReluDense.act = nn.GELU("tanh")
        self.heads = _Heads(config)
        self.start, self.end = config.decoder_start_token_id, config.eos_token_id
        self.scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
        self._vocabulary: dict[str, int] = self.tokenizer.get_vocab()
        self._sentinels = [piece for n in range(100) if (piece := self._vocabulary.get(f"<extra_id_{n}>"))]
        self._spelled = lru_cache(maxsize=100_000)(self._spell)
        # Ads use few of the pieces, and these tables are nearly half of a small model's weights.
        for table in (self.model.shared, self.model.lm_head):
            table.requires_grad_(not weights)

    @classmethod
    def load(cls, folder: Path) -> "T5":
        network = cls(str(folder))
        load_model(network.heads, folder / _HEADS)
        return network

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        save_model(self.heads, str(folder / _HEADS))

    def spell(self, token: str) -> Pieces:
        return self._spelled(token.lower())

    def _spell(self, word: str) -> Pieces:
        """Ads capitalise at whim, so a word is read in the case that the tokenizer knows best: the shortest."""
        cases = (word, word.capitalize(), word.upper())
        for case in cases:
            if piece := self._vocabulary.get(f"▁{case}"):
                return (piece,)
        rows = self.tokenizer(list(cases), add_special_tokens=False, split_special_tokens=True)["input_ids"]
        return tuple(min(rows, key=len)[:_PIECES_PER_WORD]) or (self.tokenizer.unk_token_id,)

    def knows(self, word: str) -> bool:
        return f"▁{word}" in self._vocabulary

    def unglue(self, name: str) -> list[str]:
        """The fewest words of the tokenizer's own that make up the name, commoner ones first."""
        if not (name.isalpha() and name.islower() and len(name) <= 40):
            return [name]
        best: dict[int, tuple[int, int, list[str]]] = {0: (0, 0, [])}
        for stop in range(2, len(name) + 1):
            ways = [
                (count + 1, rarity + piece, [*words, name[start:stop]])
                for start, (count, rarity, words) in best.items()
                if (piece := self._whole(name[start:stop]))
            ]
            if ways:
                best[stop] = min(ways)
        return best[len(name)][2] if len(name) in best else [name]

    def _whole(self, word: str) -> int | None:
        if len(word) < 3 and word not in ("my", "go", "we", "to", "of", "in", "on", "up", "tv"):
            return None
        singular = word.removesuffix("s") if len(word) > 4 else word
        forms = (word, word.capitalize(), singular)
        return next((piece for form in forms if (piece := self._vocabulary.get(f"▁{form}"))), None)

    def examples(self, step: str, products: Iterator[Product], titles: int, random: Random) -> Iterator[Example]:
        if step == "headlines":
            return super().examples(step, products, titles, random)
        if not self._sentinels:
            raise RewriterError("This model's tokenizer has no <extra_id_0>, which pre-training needs.")
        return (self._blanked(Ad.read(product), random) for product in products)

    def _blanked(self, ad: Ad, random: Random) -> Example:
        """T5's own pre-training task, on the ad's text: hide runs of words, and ask for them."""
        words = self.source(Ad(descriptions=(*ad.headlines[:1], *ad.passages), display_url=ad.display_url)).words
        sure = random.randrange(len(words))
        hidden = [at == sure or (is_word(word) and random.random() < _HIDDEN_SHARE) for at, word in enumerate(words)]
        sentinels = iter(self._sentinels)
        source: list[int] = []
        target: list[int] = []
        for hide, run in groupby(zip(hidden, words, strict=True), key=lambda pair: pair[0]):
            pieces = [piece for _, word in run for piece in self.spell(word)]
            if hide and (sentinel := next(sentinels, None)):
                source.append(sentinel)
                target += [sentinel, *pieces]
            else:
                source += pieces
        return Example(Source([], [], [*source, self.end]), [*target, self.end], [])

    def forward(self, batch: list[Example]) -> Tensor:
        encoded, logits, labels = self._predict(batch)
        loss = cross_entropy(logits, labels)
        marks = [
            (row, start, taken)
            for row, example in enumerate(batch)
            for start, taken in zip(example.source.starts, example.taken, strict=True)
        ]
        if not marks:
            return loss
        self.heads.usage += logits.detach().softmax(1).sum(0)
        rows, starts, wanted = torch.tensor(marks, device=self.device).T
        marked = self.heads.marker(encoded[rows, starts]).squeeze(1).float()
        return loss + _MARKING_WEIGHT * binary_cross_entropy_with_logits(marked, wanted.float())

    def surprise(self, batch: Sequence[Example]) -> Tensor:
        return cross_entropy(*self._predict(batch)[1:], reduction="sum")

    def _predict(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
        encoded, mask = self.encode([example.source for example in batch])
        fed = self.padded([[self.start, *example.target[:-1]] for example in batch], self.start)
        labels = self.padded([example.target for example in batch], _IGNORED)
        decoded = self.model.decoder(
            input_ids=fed, encoder_hidden_states=encoded, encoder_attention_mask=mask, use_cache=False
        ).last_hidden_state
        real = labels != _IGNORED
        return encoded, self.model.lm_head(decoded[real] * self.scale).float(), labels[real]

    def encode(self, sources: Sequence[Source]) -> tuple[Tensor, Tensor]:
        pieces = self.padded([source.pieces for source in sources], _IGNORED)
        mask = pieces != _IGNORED
        return self.model.encoder(input_ids=pieces * mask, attention_mask=mask).last_hidden_state, mask

    def decoder(self, sources: Sequence[Source], options: Tensor) -> Decoder:
        from rewriter.headlines.t5_decoder import T5Decoder

        return T5Decoder(self, sources, options)

    def parameter_groups(self) -> list[dict[str, Any]]:
        rate = 0.3 / self.model.config.d_model  # a wider model wants smaller steps
        return [
            {"params": [weight for weight in self.model.parameters() if weight.requires_grad], "lr": rate},
            {"params": list(self.heads.parameters()), "lr": 5e-3},
        ]
