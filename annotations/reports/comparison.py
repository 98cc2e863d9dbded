"""A generator against one baseline, whether the votes come from a study or from a file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotations.stats.gsb import Summary, decide, summarise
from annotations.stats.votes import Mask, Sample, Votes


@dataclass(frozen=True)
class Comparison:
    baseline: str
    votes: Votes  # those that count
    sample: Sample | None
    sequential: bool
    held_back: Mask

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.votes, self.sample, sequential=self.sequential, held_back=self.held_back)

    @property
    def verdict(self) -> str:
        """The summary's verdict, without the cost of its other figures."""
        return decide(self.votes, sequential=self.sequential, held_back=self.held_back)[0].verdict

    def part(self, baseline: str, votes: Mask, pairs: Mask) -> "Comparison":
        sample = self.sample and self.sample.where(pairs)
        return Comparison(baseline, self.votes.where(votes), sample, self.sequential, self.held_back[votes])


def figures(pooled: Comparison, by_baseline: list[Comparison]) -> dict[str, Any]:
    """The summary as JSON: pooled figures at the top level, and each baseline's under its name."""
    pooled = by_baseline[0] if len(by_baseline) == 1 else pooled
    return pooled.summary.as_dict() | {"by_baseline": {each.baseline: each.summary.as_dict() for each in by_baseline}}
