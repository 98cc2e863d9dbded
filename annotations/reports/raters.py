"""How each rater of a study voted, and how far to trust them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from annotations.reports.arrays import one_if
from annotations.reports.tally import Tally, rater_names
from annotations.stats.agreement import rater_agreements
from annotations.stats.raters import favours_a_side, votes_by_rater
from annotations.stats.votes import Votes
from annotations.studies.models import Assignment, Purpose, Standing, Study


@dataclass(frozen=True)
class RaterResult:
    rater: str
    excluded: bool
    votes: int
    good_rate: float | None
    same_rate: float | None
    bad_rate: float | None
    gsb: float | None
    left_share: float | None  # of the votes that chose a side
    favours_a_side: bool
    median_seconds: float | None
    checks: int
    checks_passed: int
    repeats: int
    repeats_consistent: int
    gsb_without: dict[str, float | None]  # by baseline


@dataclass(frozen=True)
class TwoRaters:
    first: str
    second: str
    pairs: int
    observed: float
    cohen_kappa: float | None


def tally_for_raters(study: Study) -> Tally:
    return Tally(study, also=(one_if(candidate_left=True), Coalesce("milliseconds", -1)))


def rater_results(tally: Tally, *, pseudonyms: bool = False) -> list[RaterResult]:
    """Of a tally from `tally_for_raters`."""
    own = votes_by_rater(tally.cast)
    without = {each.baseline: _gsb_without(each.votes, len(tally.seats)) for each in tally.comparisons.values()}
    rater, (on_the_left, milliseconds) = tally.cast.rater, tally.also
    side = tally.cast.score * (2 * on_the_left - 1)
    left, right = side > 0, side < 0
    rows_of = np.split(np.argsort(rater), np.bincount(rater, minlength=len(tally.seats)).cumsum()[:-1])
    checks, repeats = _checks(tally), _repeats(tally)
    results = []
    for number, name in enumerate(rater_names(tally.seats, pseudonyms=pseudonyms)):
        seat, rows, votes = tally.seats[number], rows_of[number], own.get(number)
        # An open study labels the titles, so its sides mean nothing.
        lefts, rights = (int(side[rows].sum()) * tally.study.blind for side in (left, right))
        times = milliseconds[rows][milliseconds[rows] >= 0]
        results.append(
            RaterResult(
                rater=name,
                excluded=seat.excluded,
                votes=votes.votes if votes else 0,
                good_rate=votes.good / votes.votes if votes else None,
                same_rate=votes.same / votes.votes if votes else None,
                bad_rate=votes.bad / votes.votes if votes else None,
                gsb=votes.gsb if votes else None,
                left_share=lefts / (lefts + rights) if lefts + rights else None,
                favours_a_side=favours_a_side(lefts, rights, raters=len(tally.seats)),
                median_seconds=float(np.median(times)) / 1000 if len(times) else None,
                checks=checks[seat.pk, True] + checks[seat.pk, False],
                checks_passed=checks[seat.pk, True],
                repeats=repeats[seat.pk, True] + repeats[seat.pk, False],
                repeats_consistent=repeats[seat.pk, True],
                gsb_without={baseline: others[number] for baseline, others in without.items()},
            )
        )
    return results


def between_raters(tally: Tally, *, pseudonyms: bool = False) -> list[TwoRaters]:
    """Excluded raters are here too, since this is often the evidence for excluding one."""
    names = rater_names(tally.seats, pseudonyms=pseudonyms)
    return [
        TwoRaters(names[two.first], names[two.second], two.pairs, two.observed, two.cohen_kappa)
        for two in rater_agreements(tally.cast)
    ]


def _gsb_without(votes: Votes, raters: int) -> list[float | None]:
    own, everybody = votes_by_rater(votes), float(votes.score.mean()) if len(votes) else None
    return [own[rater].gsb_without if rater in own else everybody for rater in range(raters)]


def _checks(tally: Tally) -> Counter[tuple[int, bool]]:
    votes = Assignment.objects.filter(
        seat__in=tally.seats, state=Standing.VOTED, purpose__in=(Purpose.CHECK, Purpose.GOLD)
    )
    return Counter(
        (seat, score == right) for seat, score, right in votes.values_list("seat", "score", "pair__expected")
    )


def _repeats(tally: Tally) -> Counter[tuple[int, bool]]:
    first = Assignment.objects.filter(pair=OuterRef("pair"), seat=OuterRef("seat"), purpose=Purpose.REAL)
    votes = Assignment.objects.filter(seat__in=tally.seats, state=Standing.VOTED, purpose=Purpose.REPEAT)
    rows = votes.values_list("seat", "score", Subquery(first.values("score")))
    return Counter((seat, score == earlier) for seat, score, earlier in rows if earlier is not None)
