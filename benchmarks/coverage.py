"""Whether the report's intervals and verdicts keep their promises, on simulated votes.

A simulated vote is a normal score cut into Good, Same and Bad at the given rates. Part of the score belongs to the
pair, which makes votes on one pair correlated; part may belong to the variant group or to the rater. Seeds are fixed.

- coverage: how often the main interval holds the true GSB, for each split, size and design.
- false_verdicts: with no true effect, how often a verdict ever appears when the report is read after every vote.
  Votes arrive first votes first, as they are served, or pair by pair.
- votes_to_verdict: the votes cast when a verdict first appears, at the paper's split, read after every vote.
- votes_to_verdict_with_hands: the same when three raters each hold 24 pairs, so that some votes are out of turn.
- planner_power: how often a study of the planned size finds the planned difference.
- llmfao, with --data: our figures for real crowd votes (LLMFAO, by Dmitry Ustalov), beside statsmodels' and evalica's.
"""

import json
from collections import Counter
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

from annotations.feeds.options import ReadOptions
from annotations.reports.votefile import read_votes
from annotations.stats import planner
from annotations.stats.gsb import decide, summarise
from annotations.stats.sequence import CAPITAL, STAKES, THRESHOLD
from annotations.stats.votes import Sample, Votes

Split = tuple[float, float, float]
PAPER: Split = (0.475, 0.3, 0.225)
NO_EFFECT: Split = (0.35, 0.3, 0.35)
SPLITS: list[Split] = [PAPER, (0.375, 0.469, 0.156), NO_EFFECT, (0.08, 0.9, 0.02), (0.9, 0.08, 0.02), (0.05, 0.25, 0.7)]
DESIGNS: dict[str, dict[str, Any]] = {
    "3 votes a pair": {},
    "1 vote a pair": {"raters": 1},
    "3 votes, strongly correlated": {"correlation": 0.85},
    "3 votes, variant groups": {"grouped": True},
}


def simulate(
    rng: np.random.Generator,
    split: Split,
    pairs: int,
    *,
    raters: int = 3,
    correlation: float = 0.5,
    rater_effect: float = 0.0,
    grouped: bool = False,
) -> Votes:
    """Every rater votes on every pair, first votes first. Variant groups hold two pairs on average."""
    groups = np.repeat(np.arange(pairs), rng.geometric(0.5, pairs))[:pairs] if grouped else np.arange(pairs)
    pair, rater = np.tile(np.arange(pairs), raters), np.repeat(np.arange(raters), pairs)
    latent = (
        correlation**0.5 * rng.normal(size=pairs)[groups[pair]]
        + rater_effect**0.5 * rng.normal(size=raters)[rater]
        + (1 - correlation - rater_effect) ** 0.5 * rng.normal(size=len(pair))
    )
    good, _, bad = split
    score = (latent > NormalDist().inv_cdf(1 - good)).astype(np.int64) - (latent < NormalDist().inv_cdf(bad))
    return Votes(pair, groups[pair], rater, score)


def coverage(split: Split, pairs: int, studies: int, **design: Any) -> float:
    rng, truth = np.random.default_rng(1), split[0] - split[2]
    found = (decide(simulate(rng, split, pairs, **design), sequential=False)[0] for _ in range(studies))
    return sum(low <= truth <= high for low, high in found) / studies


def wider_coverage(studies: int, *, raters: int) -> dict[str, float]:
    """Coverage of the interval for raters in general, and of the whole-sample one when 40% of titles change."""
    rng, truth, general, whole = np.random.default_rng(2), PAPER[0] - PAPER[2], 0, 0
    for _ in range(studies):
        differing = summarise(simulate(rng, PAPER, 100, raters=raters, rater_effect=0.1))
        low, high = differing.interval_clustered_by_item_and_rater or (0, 0)
        general += low <= truth <= high
        changed = rng.random(150) < 0.4
        votes = simulate(rng, PAPER, int(changed.sum()), raters=raters)
        sample = summarise(votes, Sample(np.arange(150), changed)).whole_sample
        low, high = (sample and sample.interval) or (0, 0)
        whole += low <= 0.4 * truth <= high
    return {"raters_in_general": general / studies, "whole_sample": whole / studies}


def first_verdict(votes: Votes) -> int | None:
    """How many of the votes, in the order given, were in when the report first showed a verdict."""
    for cast in _worth_reading(votes):
        if decide(votes.where(np.arange(cast)), sequential=True)[0].verdict != "unknown":
            return cast
    return None


def _worth_reading(votes: Votes) -> list[int]:
    """The vote counts at which the capital bet against zero is near the threshold. No other can show a verdict."""
    totals, sizes, values = Counter[int](), Counter[int](), []
    for cluster, score in zip(votes.cluster.tolist(), votes.score.tolist(), strict=True):
        before = totals[cluster] / max(sizes[cluster], 1)
        totals[cluster] += score
        sizes[cluster] += 1
        values.append((before, totals[cluster] / sizes[cluster]))
    growth = np.log1p(np.multiply.outer(np.array(values), [STAKES, -STAKES]))  # (vote, before and after, side, stake)
    capital = np.exp((growth[:, 1] - growth[:, 0]).cumsum(axis=0)) @ CAPITAL
    return (np.flatnonzero(capital.max(axis=1) >= 0.99 * THRESHOLD) + 1).tolist()


def false_verdicts(studies: int, pairs: int, *, pair_by_pair: bool = False, **design: Any) -> float:
    rng, wrong = np.random.default_rng(3), 0
    for _ in range(studies):
        votes = simulate(rng, NO_EFFECT, pairs, **design)
        wrong += first_verdict(votes.where(np.argsort(votes.pair)) if pair_by_pair else votes) is not None
    return wrong / studies


def votes_to_verdict(studies: int) -> dict[str, float]:
    """The paper's design: 1,000 pairs and three raters, first votes first."""
    rng = np.random.default_rng(4)
    counts = [first_verdict(simulate(rng, PAPER, 1000)) or 3000 for _ in range(studies)]
    return {"median": float(np.median(counts)), "90th_percentile": float(np.quantile(counts, 0.9))}


def votes_to_verdict_with_hands(studies: int, *, raters: int = 3, hand: int = 24) -> dict[str, float]:
    """As above, but raters hold hands of pairs, topped up when half is used, and the sequence waits for the slowest."""
    rng, counts = np.random.default_rng(4), []
    for _ in range(studies):
        votes = simulate(rng, PAPER, 1000, raters=1)
        worth_reading, dealt = set(_worth_reading(votes)), hand * raters
        hands = [list(range(start, start + hand)) for start in range(0, dealt, hand)]
        for cast, rater in enumerate(rng.integers(raters, size=len(votes)), 1):  # noqa: B007
            del hands[rater][0]
            if len(hands[rater]) <= hand // 2:
                hands[rater] += range(dealt, dealt := dealt + hand // 2)
            reach = min(held[0] for held in hands)
            if reach in worth_reading and decide(votes.where(np.arange(reach)), sequential=True)[0].low > 0:
                break
        counts.append(cast)
    return {"median": float(np.median(counts)), "90th_percentile": float(np.quantile(counts, 0.9))}


def planner_power(difference: float, studies: int, *, sequential: bool) -> float:
    rng, pairs = np.random.default_rng(5), planner.plan(difference, sequential=sequential).pairs
    split = (0.35 + difference / 2, 0.3, 0.35 - difference / 2)
    found = (decide(simulate(rng, split, pairs), sequential=sequential)[0].verdict for _ in range(studies))
    return sum(verdict == "better" for verdict in found) / studies


def against_reference(votes: Path) -> dict[str, dict[str, float]]:
    found = read_votes(votes, options=ReadOptions()).pooled.summary.as_dict()
    expected = json.loads(votes.with_suffix(".expected.json").read_text(encoding="utf-8"))
    return {name: {"expected": value, "found": round(found[name], 6)} for name, value in expected.items()}


def run(data: Path | None) -> dict[str, Any]:
    reference = {"llmfao": against_reference(data / "votes" / "llmfao.csv")} if data else {}
    covered = {
        " / ".join(f"{100 * rate:g}" for rate in split): {
            name: {str(pairs): coverage(split, pairs, 10_000, **design) for pairs in (30, 100, 300)}
            for name, design in DESIGNS.items()
        }
        for split in SPLITS
    }
    rates = [[rate for sizes in designs.values() for rate in sizes.values()] for designs in covered.values()]
    return {
        "lowest_coverage": min(map(min, rates)),
        "highest_coverage_at_the_papers_split": max(rates[0]),
        "false_verdicts": {
            "first votes first": false_verdicts(2000, 300),
            "first votes first, strongly correlated": false_verdicts(2000, 300, correlation=0.85),
            "first votes first, variant groups": false_verdicts(2000, 300, grouped=True),
            "pair by pair": false_verdicts(2000, 300, pair_by_pair=True),
            "1,000 pairs, first votes first": false_verdicts(500, 1000),
        },
        "votes_to_verdict": votes_to_verdict(2000),
        "votes_to_verdict_with_hands": votes_to_verdict_with_hands(2000),
        "planner_power": {
            f"{difference:g}, {'sequence' if sequential else 'fixed'}": planner_power(
                difference, 1000, sequential=sequential
            )
            for difference in (0.05, 0.1, 0.25)
            for sequential in (False, True)
        },
        "wider_coverage": {f"{raters} raters": wider_coverage(2000, raters=raters) for raters in (3, 10)},
        **reference,
        "coverage": covered,
    }
