"""Trains the pointer network on two things at once: putting shuffled titles back in order, and labelling words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rewriter.chunks import Role
from rewriter.errors import RewriterError
from rewriter.ordering.scorer import Scorer
from rewriter.pointer.beam import twins
from rewriter.pointer.example import UNKNOWN, Example, Label, recovery_example
from rewriter.pointer.generator import PointerGenerator
from rewriter.pointer.habits import Habits
from rewriter.pointer.network import NEVER, PointerNetwork, Tags
from rewriter.pointer.pieces import Encoded
from rewriter.pointer.primer import primer_examples
from rewriter.pretrained import open_pretrained
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.training.learner import Learner

_WEAK_LABEL_WEIGHT = 0.3
_PRIMER_LEARNED = 40_000
_SMOOTHING = 0.02


@dataclass(frozen=True, slots=True)
class EncodedExample:
    example: Example
    pieces: Encoded

    def __len__(self) -> int:
        return len(self.pieces[0])


class PointerLearner(Learner):
    batch_size = 64
    steps = ("shuffled", "best")

    def __init__(self, settings: TrainSettings) -> None:
        super().__init__()
        self.settings = settings
        self._primed = 0
        self.habits: Habits | None = None
        pretrained = "pretrained" in settings.steps
        # On inputs this short, plain attention has the quicker backward pass.
        encoder, tokenizer = open_pretrained(
            transformers.AutoModel, settings.start, weights=pretrained, attn_implementation="eager"
        )
        if encoder.config.is_encoder_decoder:
            raise RewriterError(f"{settings.start} is not a BERT-like encoder: choose the backbone that fits it.")
        # Words that the corpus lacks keep their place among those it has.
        encoder.get_input_embeddings().requires_grad_(not pretrained)
        # No example is ever seen twice in the same form, so dropout would only cost a ninth of each step.
        for module in encoder.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = 0.0
        width = min(256, encoder.config.hidden_size)
        self.network = PointerNetwork(encoder, tokenizer, streams=len(settings.alphas), width=width)

    def survey(self, titles: Iterable[tuple[int, str]]) -> None:
        self.habits = Habits.count(titles)

    def examples(self, step: str, products: Iterator[Product], titles: int, random: Random) -> Iterator[EncodedExample]:
        primer = primer_examples(random)
        while True:
            # The primer gets most of a run until it is learned, and most of any run with few titles to learn from.
            share = max(0.2, 0.6 * (1 - self._primed / _PRIMER_LEARNED), min(0.9, 1 - titles / 6000))
            if self.settings.primer and random.random() < share:
                self._primed += 1
                example = next(primer)
            else:
                example = recovery_example(next(products), self.settings.shuffle, random)
            yield EncodedExample(example, *self.network.pieces.encode([example.tokens]))

    def forward(self, encoded: list[EncodedExample]) -> Tensor:
        network, device = self.network, self.network.device
        batch = [item.example for item in encoded]
        pieces = network.pieces.batch([item.pieces for item in encoded], device)
        vectors = network.encode(pieces)
        width = pieces.width
        labels = [example.labels + [Label()] * (width - len(example.labels)) for example in batch]
        weights = torch.tensor([_WEAK_LABEL_WEIGHT if example.order else 1.0 for example in batch], device=device)
        loss = (label_loss(network.tag(vectors), torch.tensor(labels, device=device)) * weights).sum()

        if rows := [row for row, example in enumerate(batch) if example.order]:
            orders = [[*(batch[row].order or ()), *range(len(batch[row].tokens), width)] for row in rows]
            answers = torch.tensor(orders, device=device)
            memory = network.remember(vectors[rows], pieces.lengths[rows])
            same = twins([batch[row].tokens for row in rows], width, device)
            steps = network.follow(memory, answers)
            loss = loss + future_ngram_loss(steps, answers, same, memory.padding, self.settings.alphas)
        return loss / pieces.lengths.sum()

    def parameter_groups(self) -> list[dict[str, Any]]:
        named = [(name, weight) for name, weight in self.network.named_parameters() if weight.requires_grad]
        encoder_rate = 3e-4 * min(1, 384 / self.network.encoder.config.hidden_size) ** 2
        return [
            {"params": [weight for name, weight in named if name.startswith("encoder.")], "lr": encoder_rate},
            {"params": [weight for name, weight in named if not name.startswith("encoder.")], "lr": 1.5e-3},
        ]

    def save(self, folder: Path) -> None:
        self.network.save(folder)
        Scorer().save(folder)
        if self.habits:
            self.habits.save(folder)

    def generator(self) -> PointerGenerator:
        return PointerGenerator(self.network, self.habits, Scorer(), "unsaved", self.network.device)


def future_ngram_loss(steps: Tensor, answers: Tensor, same: Tensor, padding: Tensor, alphas: Sequence[float]) -> Tensor:
    """Eq. 1, summed over the batch: stream j of step t is to point at the token of step t + j, or at a twin of it."""
    tokens = answers.shape[1]
    right = same.gather(1, answers[..., None].expand(-1, -1, tokens))  # (titles, steps, tokens)
    loss = steps.new_zeros(())
    for ahead, alpha in enumerate(alphas[:tokens]):
        hits = steps[:, : tokens - ahead, ahead].masked_fill(~right[:, ahead:], NEVER).logsumexp(2)
        loss = loss - alpha * hits.masked_fill(padding[:, ahead:], 0).sum()
    return loss


def label_loss(tags: Tags, labels: Tensor) -> Tensor:
    """(titles,): a token's role may be any of those that its label allows, and what is unknown costs nothing."""
    masks, opens, heads, core = labels.unbind(2)
    allowed = (masks[..., None] >> torch.arange(len(Role), device=labels.device) & 1).bool()
    roles = tags.roles.log_softmax(2)
    loss = -roles.masked_fill(~allowed, NEVER).logsumexp(2) - _SMOOTHING * roles.mean(2) * (allowed.sum(2) == 1)
    for logits, answers in ((tags.opens, opens), (tags.heads, heads), (tags.core, core)):
        targets = answers.float().clamp(_SMOOTHING / 4, 1 - _SMOOTHING / 4)
        loss = loss + binary_cross_entropy_with_logits(logits, targets, reduction="none") * (answers != UNKNOWN)
    return loss.sum(1)
