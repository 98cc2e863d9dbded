"""The report's figures in words."""

from annotations.stats.gsb import Summary
from annotations.stats.intervals import Interval

UNDEFINED = "–"
VERDICTS = {"better": "Better", "worse": "Worse", "unknown": "Not known yet", "too few": "Too few pairs"}


def percent(share: float | None) -> str:
    return UNDEFINED if share is None else f"{100 * share:.1f}%"


def signed(gsb: float | None) -> str:
    return UNDEFINED if gsb is None else f"{100 * gsb:+z.1f}%"


def span(interval: Interval | None) -> str:
    return UNDEFINED if interval is None else f"{signed(interval.low)} to {signed(interval.high)}"


def coefficient(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:z.2f}"


def verdict_in_words(verdict: str) -> str:
    return VERDICTS.get(verdict, "")


def answer(summary: Summary, candidate: str, baseline: str) -> str:
    """The one sentence that a report opens with. The names are given as they should read in it."""
    if summary.whole_sample and not summary.whole_sample.changed:
        return f"There is nothing to vote on: {candidate} and {baseline} give the same titles."
    if not summary.to_settle:
        return f"Where their titles differ, {candidate} is {summary.verdict} than {baseline}."
    votes = f"{summary.to_settle.votes:,} {'more votes' if summary.votes else 'votes'}"
    return (
        f"It is not known yet whether {candidate} is better or worse than {baseline}: "
        f"about {votes} would settle a difference of {float(f'{100 * summary.to_settle.difference:.2g}'):g} points."
    )


def agreement_in_words(alpha: float | None) -> str:
    if alpha is None:
        return "Agreement needs pairs with two votes or more, and votes that are not all alike."
    if alpha >= 0.67:
        return "Raters mostly agree on which title is better."
    if alpha >= 0.2:
        return "Raters agree in part: trust the totals more than any single pair's result."
    return "Raters agree little more than by chance: the titles may be close, or the guidelines unclear."
