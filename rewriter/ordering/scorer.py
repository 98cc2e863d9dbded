"""Scores an order as a weighted sum of its features. Votes can move the weights, and a model saves how far."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul
from pathlib import Path

import numpy as np

from rewriter.ordering.features import Features

_FILE = "scorer.json"

# A difference in score is read as the log-odds that a rater prefers one order to the other. These were set
# against blind, model-labelled votes on titles that no reported figure uses.
PRIOR = Features(
    brand_first=0.7,
    type_before_brand=-1.5,
    filler_in_view=-2.0,
    attributes_in_view=0.3,
    attributes_early=0.5,
    type_early=0.2,
    type_depth=-1.9,
    best_type_depth=-2.5,
    category_early=0.5,
    type_moved=-0.25,
    slight=-0.1,
    bare_type=-0.7,
    doubtful_type=-1.0,
    renamed=-0.5,
    figures_overtaken=0.5,
    displaced=-0.3,
    name_parted=-1.0,
    changed=0.2,
    needless=-0.4,
    cuts=-0.2,
    late_cuts=-0.6,
    doubtful_cuts=-1.2,
    stranded=-0.35,
    orphaned=-0.4,
    ragged_start=-0.5,
    run_on=-0.8,
)
# How firmly each weight holds against votes. What comes first is a team's taste, and gives way readily. Were the costs
# of cutting as free, votes for any one move would make the scorer fond of every cut.
_TASTES = ("brand_first", "type_before_brand", "type_early", "attributes_in_view", "filler_in_view")
_FIRMNESS = np.array([0.5 if name in _TASTES else 4 if name == "changed" else 30 for name in Features._fields])
# Format 1 saved whole weights, which had started from these.
_FORMAT_1 = {
    "type_early": 0.8, "type_depth": -4.5, "figures_overtaken": 0.4, "category_early": 0.2, "brand_first": 1.3,
    "type_before_brand": -1.5, "filler_in_view": -2.5, "attributes_in_view": 0.65, "attributes_early": 0.45,
    "changed": 0.0, "needless": -0.8, "slight": -0.3, "cuts": -0.2, "doubtful_cuts": -1.6, "name_parted": -1.9,
    "stranded": -0.8, "displaced": -0.25, "orphaned": -0.8, "ragged_start": -0.5, "run_on": -0.7,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Scorer:
    weights: Features = PRIOR

    def score(self, features: Features) -> float:
        return sum(map(mul, self.weights, features))

    def fit(self, preferences: Sequence[tuple[Features, Features]]) -> "Scorer":
        """Logistic regression on (chosen, rejected) pairs, drawn towards the present weights where they say little."""
        start = np.array(self.weights)
        gaps = np.array([np.subtract(*pair, dtype=float) for pair in preferences]).reshape(-1, len(start))
        # A logistic loss curves by a quarter at most, so steps by this fixed bound cannot overshoot.
        step = np.linalg.inv(gaps.T @ gaps / 4 + np.diag(_FIRMNESS))
        weights = start
        for _ in range(300):
            wrong = (1 - np.tanh(gaps @ weights / 2)) / 2
            weights = weights + step @ (gaps.T @ wrong - _FIRMNESS * (weights - start))
        return Scorer(Features(*weights.round(4).tolist()))

    def save(self, folder: Path) -> None:
        """Only what votes have taught is kept, so that a model gains from a later release's prior."""
        shifts = zip(Features._fields, np.subtract(self.weights, PRIOR).round(4).tolist(), strict=True)
        learned = {name: shift for name, shift in shifts if shift}
        (folder / _FILE).write_text(json.dumps({"learned": learned}, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        saved = json.loads((folder / _FILE).read_bytes())
        learned = saved["learned"] if "learned" in saved else {name: saved[name] - _FORMAT_1[name] for name in saved}
        return cls(Features(*(round(prior + learned.get(name, 0), 4) for name, prior in PRIOR._asdict().items())))
