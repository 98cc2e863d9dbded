"""A study's standing votes, read once into arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import BigIntegerField, Expression, ExpressionWrapper, F, QuerySet

from annotations.reports.arrays import integer_columns, positions
from annotations.reports.comparison import Comparison
from annotations.reports.layout import layout_of
from annotations.reports.reach import Reach, is_sequential, reach_of
from annotations.stats.votes import Integers, Mask, Sample, Votes
from annotations.studies.models import Assignment, Baseline, Purpose, Seat, Standing, Study


@dataclass(frozen=True)
class Exclusion:
    rater: str
    votes: int
    reason: str


def rater_names(seats: list[Seat], *, pseudonyms: bool) -> list[str]:
    """Pseudonyms follow the order in which raters joined, so every export of a study uses the same."""
    return [f"Rater {number}" if pseudonyms else seat.rater.name for number, seat in enumerate(seats, 1)]


def seats_of(study: Study) -> list[Seat]:
    return list(study.seats.select_related("rater").order_by("pk"))


def baseline_names(study: Study) -> dict[Baseline, str]:
    """Results are keyed by these names, so two baselines that share one are told apart."""
    baselines = list(study.baselines.select_related("run"))
    names = [baseline.name.casefold() for baseline in baselines]
    return {
        baseline: baseline.name if names.count(baseline.name.casefold()) == 1 else f"{baseline.name} ({number})"
        for number, baseline in enumerate(baselines, 1)
    }


class Tally:
    """In its votes, a pair's number is its place in `pair_ids` and a rater's number is their place in `seats`.

    `also` names further columns of the votes, to be read in the same pass.
    """

    def __init__(self, study: Study, reach: Reach | None = None, *, also: Sequence[str | Expression] = ()) -> None:
        self.study = study
        self.seats = seats_of(study)
        self.baselines = baseline_names(study)
        self.reach = reach or reach_of(study)

        layout = layout_of(study)
        self.pair_ids, self.ranks, self._baseline = layout.ids, layout.rank, layout.baseline
        self._sample = Sample(layout.cluster, layout.changed)

        lateness = [self.reach.too_late] if self.reach.until else []
        seat_ids = np.array([seat.pk for seat in self.seats], dtype=np.int64)
        # Three columns travel as one number, since each costs the database as much as finding the rows.
        span = int(seat_ids.max(initial=0)) + 1
        packed = ExpressionWrapper((F("pair") * span + F("seat")) * 3 + F("score") + 1, BigIntegerField())
        votes, *more = integer_columns(self.standing, packed, *also, *lateness)
        pair_id, seat_id = np.divmod(votes // 3, span)
        pair = positions(pair_id, self.pair_ids)
        self.cast = Votes(pair, layout.cluster[pair], positions(seat_id, seat_ids), votes % 3 - 1)
        self.also = more[: len(also)]
        self._held_back: Mask = (layout.rank >= self.reach.before_rank)[pair]
        if lateness:
            self._held_back |= more[-1] == 1

    @property
    def standing(self) -> QuerySet[Assignment]:
        """The votes on real pairs, those of excluded raters among them."""
        return Assignment.objects.filter(seat__in=self.seats, purpose=Purpose.REAL, state=Standing.VOTED)

    @cached_property
    def pooled(self) -> Comparison:
        counts = np.array([not seat.excluded for seat in self.seats], dtype=bool)[self.cast.rater]
        return Comparison("", self.cast.where(counts), self._sample, is_sequential(self.study), self._held_back[counts])

    @cached_property
    def comparisons(self) -> dict[Baseline, Comparison]:
        of_vote = self._baseline[self.pooled.votes.pair]
        return {
            baseline: self.pooled.part(name, of_vote == baseline.pk, self._baseline == baseline.pk)
            for baseline, name in self.baselines.items()
        }

    @cached_property
    def margins(self) -> Integers:
        """Good votes less Bad, for each pair."""
        votes = self.pooled.votes
        return np.bincount(votes.pair, votes.score, len(self.pair_ids)).astype(np.int64)

    def exclusions(self, *, pseudonyms: bool = False) -> list[Exclusion]:
        """Who is left out of every figure. A reason may name the person, so pseudonyms drop it."""
        votes = np.bincount(self.cast.rater, minlength=len(self.seats)).tolist()
        return [
            Exclusion(name, count, "" if pseudonyms else seat.exclusion_reason)
            for seat, name, count in zip(self.seats, rater_names(self.seats, pseudonyms=pseudonyms), votes, strict=True)
            if seat.excluded
        ]
