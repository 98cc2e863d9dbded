"""The change in the gap between test and control, with intervals from resampling the units that were randomised."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotations.stats.intervals import ALPHA, Interval
from annotations.stats.votes import Floats, Integers, Mask

IMPRESSIONS, CLICKS, COST, BUYERS = range(4)
RATIOS = {"cpb": (COST, BUYERS), "cpc": (COST, CLICKS), "ctr": (CLICKS, IMPRESSIONS)}
RESAMPLES = 2048

_TOPS, _BOTTOMS = (list(side) for side in zip(*RATIOS.values(), strict=True))
_DRAWS_AT_ONCE, _UNITS_AT_ONCE = 256, 2048


@dataclass(frozen=True)
class Segment:
    """A country's traffic. NaN in a column of `totals` leaves the ratios that need it undefined."""

    units: Integers
    totals: Floats  # (unit, period, column)


@dataclass(frozen=True)
class Lift:
    """A gap is test / control - 1. `found` allows for every figure that was examined beside this one."""

    first: float | None
    second: float | None
    change: float | None
    interval: Interval | None
    found: bool


def lifts(segments: Sequence[Segment], test: Mask, *, seed: int = 0) -> list[dict[str, Lift]]:
    """Each segment's lift in each ratio. `test` tells each unit's group.

    One resample is a random half of the units, and serves twice. Test against control within that half is a bootstrap
    replicate. That half against the other is a split that might have been drawn, which shows what chance alone does
    however heavy the tails are. The interval covers the 95% ranges of both.
    """
    whole = np.array([[each.totals[test[each.units] == arm].sum(axis=0) for arm in (False, True)] for each in segments])
    halves = _half_totals(segments, test, seed)  # (resample, segment, arm, period, column)
    gaps = _gaps(whole[:, 1], whole[:, 0])
    change = _change(gaps)
    replicates = _change(_gaps(halves[:, :, 1], halves[:, :, 0]))
    half = halves.sum(axis=2)
    rest = whole.sum(axis=1) - half
    rest[np.abs(rest) < 1e-9 * whole.sum(axis=1)] = 0
    chance = _change(_gaps(half, rest))

    (low, high), (least, most) = _range(replicates), _range(chance)
    with np.errstate(invalid="ignore"):
        low, high = np.minimum(low, change - most), np.maximum(high, change - least)
    bounded = np.isfinite(low) & np.isfinite(high)
    found = bounded & ((low > 0) | (high < 0)) & _stands_out(change, chance, bounded)
    return [
        {
            name: Lift(
                _defined(gaps[row, 0, column]),
                _defined(gaps[row, 1, column]),
                _defined(change[row, column]),
                Interval(float(low[row, column]), float(high[row, column])) if bounded[row, column] else None,
                bool(found[row, column]),
            )
            for column, name in enumerate(RATIOS)
        }
        for row in range(len(segments))
    ]


def _half_totals(segments: Sequence[Segment], test: Mask, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    halves = np.zeros((RESAMPLES, len(segments), 2, 8))
    pieces = []
    for number, segment in enumerate(segments):
        for arm in (0, 1):
            rows = np.flatnonzero(test[segment.units] == arm)
            for start in range(0, len(rows), _UNITS_AT_ONCE):
                some = rows[start : start + _UNITS_AT_ONCE]
                pieces.append((number, arm, segment.units[some], segment.totals[some].reshape(-1, 8)))
    for start in range(0, RESAMPLES, _DRAWS_AT_ONCE):
        coins = random.integers(256, size=(len(test), _DRAWS_AT_ONCE // 8), dtype=np.uint8)
        for number, arm, units, totals in pieces:
            halves[start : start + _DRAWS_AT_ONCE, number, arm] += (totals.T @ np.unpackbits(coins[units], axis=1)).T
    return halves.reshape(RESAMPLES, len(segments), 2, 2, 4)


def _gaps(test: Floats, control: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        one, other = (
            each[..., _TOPS] / np.where(each[..., _BOTTOMS] > 0, each[..., _BOTTOMS], np.nan)
            for each in (test, control)
        )
        return one / np.where(other > 0, other, np.nan) - 1


def _change(gaps: Floats) -> Floats:
    return gaps[..., 1, :] - gaps[..., 0, :]


def _range(resampled: Floats) -> tuple[Floats, Floats]:
    """An undefined resample could be anything, so it counts as extreme on both sides."""
    low = np.quantile(np.nan_to_num(resampled, nan=-np.inf), ALPHA / 2, axis=0, method="lower")
    return low, np.quantile(np.nan_to_num(resampled, nan=np.inf), 1 - ALPHA / 2, axis=0, method="higher")


def _stands_out(change: Floats, chance: Floats, examined: Mask) -> Mask:
    """Whether a change is rarer than the rarest figure of the whole table is in 95% of chance splits."""
    sizes = np.nan_to_num(np.abs(np.concatenate([change[None], chance])[:, examined]), nan=np.inf)
    stands = np.zeros(change.shape, bool)
    if examined.any():
        ordered = np.sort(sizes, axis=0)
        ranks = np.stack([np.searchsorted(column, own) for column, own in zip(ordered.T, sizes.T, strict=True)], axis=1)
        stands[examined] = (ranks.max(axis=1)[:, None] >= ranks[0]).mean(axis=0) <= ALPHA
        # The resamples are too few to rank over a hundred figures, so one far beyond them all stands out as well.
        stands[examined] |= sizes[0] > 1.5 * sizes[1:].max(axis=0)
    return stands


def _defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
