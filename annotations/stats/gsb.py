"""GSB, the share of Good votes less the share of Bad, with everything that a report says about one comparison."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from annotations.stats import intervals, planner
from annotations.stats.agreement import Agreement, agreement
from annotations.stats.intervals import Interval
from annotations.stats.sequence import Sequence, confidence_sequence
from annotations.stats.votes import SCORES, Mask, Sample, Votes, distinct, totals_by

ENOUGH_RATERS = 10
SMALLEST_USEFUL_GSB = 0.05
TYPICAL_GSB = 0.2
SLACK = 1.25  # so that the votes said to settle a result do so more often than not


@dataclass(frozen=True)
class WholeSample:
    """GSB over every pair drawn, with unchanged titles as Same."""

    pairs: int
    changed: int
    share_changed: float
    gsb: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Settling:
    """About how many more votes, on new pairs, would settle a GSB of this size."""

    votes: int
    difference: float


@dataclass(frozen=True)
class Summary:
    """The figures for the pairs that changed. `interval` and `verdict` come from `method`."""

    votes: int
    good: int
    same: int
    bad: int
    pairs: int
    clusters: int
    raters: int
    good_rate: float | None
    same_rate: float | None
    bad_rate: float | None
    gsb: float | None
    method: str
    interval: Interval
    verdict: str
    to_settle: Settling | None
    interval_clustered_by_item: Interval
    interval_clustered_by_item_and_rater: Interval | None
    too_few_raters: bool
    rate_intervals: dict[str, Interval]
    se_votes_independent: float | None
    se_clustered_by_item: float | None
    se_clustered_by_item_and_rater: float | None
    whole_sample: WholeSample | None
    agreement: Agreement
    sequence: Sequence | None

    def as_dict(self) -> dict[str, Any]:
        figures = asdict(replace(self, sequence=None))
        del figures["sequence"]
        agreed = figures.pop("agreement")
        return figures | {"pairs_with_two_votes": agreed.pop("pairs"), "raw_agreement": agreed.pop("observed")} | agreed


def decide(votes: Votes, *, sequential: bool, held_back: Mask | None = None) -> tuple[Interval, Sequence | None]:
    """The interval that the verdict rests on, and the sequence behind it if there is one."""
    if not sequential:
        return intervals.score_interval(*totals_by(votes.cluster, votes.score)), None
    sequence = confidence_sequence(votes if held_back is None else votes.where(~held_back))
    # The sequence weighs clusters equally and GSB weighs votes equally; no verdict may contradict the GSB shown.
    return sequence.interval.including(float(votes.score.sum()) / max(len(votes), 1)), sequence


def summarise(
    votes: Votes, sample: Sample | None = None, *, sequential: bool = False, held_back: Mask | None = None
) -> Summary:
    """Summarise the votes on changed pairs. `sequential` is for a study that is open or was stopped early.

    Votes `held_back` count in every figure but the sequence: they are out of turn, or came after it ended the study.
    """
    n = len(votes)
    bad, same, good = np.bincount(votes.score + 1, minlength=3).tolist()
    gsb = (good - bad) / n if n else None
    interval, sequence = decide(votes, sequential=sequential, held_back=held_back)
    panel = decide(votes, sequential=False)[0] if sequential else interval
    one_way = intervals.clustered_variance(votes.cluster, votes.score)
    two_way = intervals.two_way_variance(votes)
    raters = distinct(votes.rater)
    return Summary(
        votes=n,
        good=good,
        same=same,
        bad=bad,
        pairs=distinct(votes.pair),
        clusters=distinct(votes.cluster),
        raters=raters,
        good_rate=good / n if n else None,
        same_rate=same / n if n else None,
        bad_rate=bad / n if n else None,
        gsb=gsb,
        method="sequence" if sequential else "fixed",
        interval=interval,
        verdict=interval.verdict,
        to_settle=_to_settle(votes, interval, sequence) if interval.verdict == "unknown" else None,
        interval_clustered_by_item=panel,
        interval_clustered_by_item_and_rater=(
            None if two_way is None else intervals.two_way_interval(votes, two_way, interval)
        ),
        too_few_raters=raters < ENOUGH_RATERS,
        rate_intervals={
            label: intervals.share_interval(votes.cluster, votes.score == score) for label, score in SCORES.items()
        },
        se_votes_independent=math.sqrt(votes.score.var(ddof=1) / n) if n > 1 else None,
        se_clustered_by_item=None if one_way is None else math.sqrt(one_way),
        se_clustered_by_item_and_rater=None if two_way is None else math.sqrt(two_way),
        whole_sample=_whole_sample(sample, gsb, interval) if sample and len(sample.changed) else None,
        agreement=agreement(votes),
        sequence=sequence,
    )


def _whole_sample(sample: Sample, gsb: float | None, interval: Interval) -> WholeSample:
    pairs, changed = len(sample.changed), int(sample.changed.sum())
    share, of_share = changed / pairs, intervals.share_interval(sample.cluster, sample.changed)
    if not changed:
        return WholeSample(pairs, 0, 0.0, 0.0, Interval(-of_share.high, of_share.high))
    if gsb is None:
        return WholeSample(pairs, changed, share, None, None)
    return WholeSample(pairs, changed, share, gsb * share, intervals.product_interval(gsb, interval, share, of_share))


def _to_settle(votes: Votes, interval: Interval, sequence: Sequence | None) -> Settling:
    """If the rates hold, the interval narrows with the square root of the clusters that it rests on."""
    clusters = distinct(votes.cluster)
    read = int(sequence.clusters.max(initial=0)) if sequence else clusters
    if read < planner.FEWEST_PAIRS:  # too few to go by
        difference = TYPICAL_GSB
        needed: float = planner.plan(difference, votes_per_pair=1, sequential=sequence is not None).pairs
    else:
        gsb = float(votes.score.mean())
        margin = gsb - interval.low if gsb > 0 else interval.high - gsb
        difference = max(abs(gsb), min(SMALLEST_USEFUL_GSB, margin / 2))
        needed = SLACK * read * (margin / difference) ** (2.2 if sequence else 2)  # a sequence narrows a little slower
    more = max(needed - clusters, planner.FEWEST_PAIRS) * (len(votes) / clusters if clusters else 1)
    return Settling(int(float(f"{more:.2g}")), difference)
