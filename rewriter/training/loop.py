"""The one training loop. It knows nothing of titles or backbones: a model maps a batch of examples to a loss."""

import math
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import accumulate, islice
from random import Random

import torch

from rewriter.errors import RewriterError
from rewriter.hardware import has_bf16, needing_memory
from rewriter.training.checkpoint import Checkpoint, Position
from rewriter.training.learner import Learner
from rewriter.training.progress import Clock
from rewriter.training.team import Team

_WARM_UP = 0.03
_SORTED_BATCHES = 32


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    label: str
    """What the person waiting is told."""
    share: float
    """Its part of the time, relative to the other stages'."""
    examples: Callable[[Random], Iterator[Sized]]
    """An endless stream."""


@needing_memory("to train this model")
def fit(
    model: Learner,
    stages: Sequence[Stage],
    *,
    clock: Clock,
    reserve: float,
    checkpoint: Checkpoint,
    team: Team,
    seed: int,
    most_examples: float = math.inf,
) -> Position:
    """Train through the stages until only `reserve` seconds of the budget are left. Each takes a step at least.

    The schedule follows the clock, not a count of steps, so any machine ends on time with the rate fully decayed.
    It follows the count of examples instead when that would reach `most_examples` first.
    """
    model.to(team.device).train()
    optimizer = torch.optim.AdamW(model.parameter_groups(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    peaks = [group["lr"] for group in optimizer.param_groups]
    position = checkpoint.restore(optimizer)
    clock.set(clock.spent + position.seconds)
    shared, bf16 = team.share(model), has_bf16(team.device)
    began, resumed_at = clock.spent, position.done
    available = max(clock.budget - reserve - began, 1e-3)
    saved, interval = began, min(max(clock.budget / 20, 2), 60)
    ends = list(accumulate(stage.share for stage in stages))

    for stage, end in zip(stages, ends, strict=True):
        random = Random(f"{seed} {team.rank} {position.step}")
        batches = _batches(stage.examples(random), model.batch_size, random)
        while position.done < end / ends[-1] or stage.name not in position.examples:
            batch = next(batches)
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * rate(position.done)
            with torch.autocast(team.device.type, torch.bfloat16, enabled=bf16):
                loss = shared(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            optimizer.step()
            optimizer.zero_grad()

            if not math.isfinite(value := loss.item()):
                raise RewriterError("Training diverged (the loss is not a number): try another seed or model.")
            clock.step = position.step = position.step + 1
            position.loss += (value - position.loss) / min(position.step, 50)
            position.examples[stage.name] = position.examples.get(stage.name, 0) + len(batch) * team.size
            position.seconds = clock.spent
            by_clock = resumed_at + (1 - resumed_at) * (position.seconds - began) / available
            by_count = sum(position.examples.values()) / most_examples
            position.done = team.agree(max(by_clock, by_count))
            if team.leads and position.seconds - saved >= interval and position.done < 1:
                checkpoint.save(optimizer, position)
                saved = clock.spent
                interval = max(interval, 30 * (saved - position.seconds))  # A large model is saved less often.
            clock.tick(stage.label, value, fraction=min(max(clock.spent / clock.budget, by_count), 0.99))
    return position


def rate(done: float) -> float:
    """The share of the peak learning rate: a short climb, then a straight fall."""
    return max(min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP)), 0.02)


def _batches(examples: Iterator[Sized], size: int, random: Random) -> Iterator[list[Sized]]:
    """Batches of similar length, so that little of the work is padding."""
    while True:
        pool = sorted(islice(examples, size * _SORTED_BATCHES), key=len)
        for start in random.sample(range(0, len(pool), size), _SORTED_BATCHES):
            yield pool[start : start + size]
