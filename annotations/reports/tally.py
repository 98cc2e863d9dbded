"""A study's standing votes, read once into arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import QuerySet

from annotations.reports.arrays import integer_columns, one_if, positions
from annotations.reports.comparison import Comparison
from annotations.reports.reach import Reach, is_sequential, reach_of
from annotations.stats.votes import Integers, Mask, Sample, Votes, in_order_of_appearance
from annotations.studies.models import Assignment, Baseline, PairKind, Purpose, Seat, Standing, Study

SAMPLED = (PairKind.REAL, PairKind.UNCHANGED)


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
    """In its votes, a pair's number is its place in `pair_ids` and a rater's number is their place in `seats`."""

    def __init__(self, study: Study, reach: Reach | None = None) -> None:
        self.study = study
        self.seats = seats_of(study)
        self.baselines = baseline_names(study)
        self.reach = reach or reach_of(study)

        sampled = study.pairs.filter(kind__in=SAMPLED)
        columns = integer_columns(sampled, "pk", "rank", "cluster", "baseline", one_if(kind=PairKind.REAL))
        by_id = np.argsort(columns[0], kind="stable")
        self.pair_ids, rank, cluster, self._baseline, changed = (column[by_id] for column in columns)
        by_rank = np.argsort(rank)
        cluster[by_rank] = in_order_of_appearance(cluster[by_rank])
        self._sample = Sample(cluster, changed == 1)

        pair_id, seat_id, score, late = integer_columns(self.standing, "pair", "seat", "score", self.reach.too_late)
        pair = positions(pair_id, self.pair_ids)
        self.cast = Votes(pair, cluster[pair], self.rater_numbers(seat_id), score)
        self._held_back: Mask = (rank[pair] >= self.reach.before_rank) | (late == 1)

    @property
    def standing(self) -> QuerySet[Assignment]:
        """The votes on real pairs, those of excluded raters among them."""
        return Assignment.objects.filter(seat__in=self.seats, purpose=Purpose.REAL, state=Standing.VOTED)

    def rater_numbers(self, seat_ids: Integers) -> Integers:
        return positions(seat_ids, np.array([seat.pk for seat in self.seats], dtype=np.int64))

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

    def exclusions(self, *, pseudonyms: bool = False) -> list[Exclusion]:
        """Who is left out of every figure. A reason may name the person, so pseudonyms drop it."""
        votes = np.bincount(self.cast.rater, minlength=len(self.seats)).tolist()
        return [
            Exclusion(name, count, "" if pseudonyms else seat.exclusion_reason)
            for seat, name, count in zip(self.seats, rater_names(self.seats, pseudonyms=pseudonyms), votes, strict=True)
            if seat.excluded
        ]
