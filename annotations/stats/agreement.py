"""Agreement between raters, on the title that they chose. A figure that the votes leave undefined is None."""

from dataclasses import dataclass

import numpy as np

from annotations.stats.votes import Floats, Integers, Votes, label_counts


@dataclass(frozen=True)
class Agreement:
    pairs: int  # those with two votes or more; the others say nothing about agreement
    observed: float | None
    alpha_nominal: float | None
    alpha_ordinal: float | None
    fleiss_kappa: float | None


@dataclass(frozen=True)
class RaterAgreement:
    first: int
    second: int
    pairs: int
    observed: float
    cohen_kappa: float | None


def agreement(votes: Votes) -> Agreement:
    counts = label_counts(votes.pair, votes.score).astype(np.float64)  # (pair, label)
    counts = counts[counts.sum(axis=1) > 1]
    if not len(counts):
        return Agreement(0, None, None, None, None)
    sizes = counts.sum(axis=1, keepdims=True)
    weighted = counts / (sizes - 1)
    coincidences = weighted.T @ counts - np.diag(weighted.sum(axis=0))  # (label, label)
    margins = counts.sum(axis=0)
    midranks = margins.cumsum() - margins / 2
    observed = float((weighted * (counts - 1) / sizes).sum() / len(counts))
    shares = (counts / sizes).mean(axis=0)
    return Agreement(
        pairs=len(counts),
        observed=observed,
        alpha_nominal=_alpha(coincidences, margins, 1 - np.eye(3)),
        alpha_ordinal=_alpha(coincidences, margins, np.subtract.outer(midranks, midranks) ** 2),
        fleiss_kappa=_kappa(observed, float(shares @ shares)),
    )


def rater_agreements(votes: Votes) -> list[RaterAgreement]:
    """Every two raters who voted on a pair in common."""
    span = int(votes.rater.max(initial=0)) + 1
    votes = votes.where(np.argsort(votes.pair * span + votes.rater))
    # Sorted so, each vote meets every later vote on its pair: first its neighbour, then the next but one, and so on.
    earlier, gap = np.arange(len(votes)), 0
    met: list[tuple[Integers, Integers]] = []
    while len(earlier) or not met:
        gap += 1
        earlier = earlier[earlier + gap < len(votes)]
        earlier = earlier[votes.pair[earlier] == votes.pair[earlier + gap]]
        couple = votes.rater[earlier] * span + votes.rater[earlier + gap]
        met.append(
            np.unique(couple * 9 + votes.score[earlier] * 3 + votes.score[earlier + gap] + 4, return_counts=True)
        )
    cells, counts = (np.concatenate(part) for part in zip(*met, strict=True))
    couples, couple = np.unique(cells // 9, return_inverse=True)
    tables = np.bincount(couple * 9 + cells % 9, counts, len(couples) * 9).reshape(-1, 3, 3)  # (couple, label, label)
    shared = tables.sum(axis=(1, 2))
    observed = tables.trace(axis1=1, axis2=2) / shared
    chance = (tables.sum(axis=1) * tables.sum(axis=2)).sum(axis=1) / shared**2
    return [
        RaterAgreement(key // span, key % span, int(pairs), seen, _kappa(seen, expected))
        for key, pairs, seen, expected in zip(couples.tolist(), shared, observed.tolist(), chance.tolist(), strict=True)
    ]


def _alpha(coincidences: Floats, margins: Floats, distance: Floats) -> float | None:
    expected = float(margins @ distance @ margins) / (margins.sum() - 1)
    return float(1 - (coincidences * distance).sum() / expected) if expected else None


def _kappa(observed: float, chance: float) -> float | None:
    return (observed - chance) / (1 - chance) if chance < 1 else None
