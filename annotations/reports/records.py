"""The tables that a study exports: its votes, its results by pair and its summary."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from django.db.models import F, Max, Min, QuerySet, TextField
from django.db.models.functions import Cast
from orjson import loads

from annotations.exports import Table
from annotations.reports.comparison import figures
from annotations.reports.layout import SAMPLED
from annotations.reports.reach import is_sequential, reach_of
from annotations.reports.tally import Tally, baseline_names, rater_names, seats_of
from annotations.stats.votes import LABELS
from annotations.studies.models import Assignment, PairKind, Purpose, Standing, Study

# Each batch is a short query and a few milliseconds of Python, so that voting goes on between them.
PAIRS_PER_BATCH = 200

PAIR_FIELDS = ("cluster", "rank", "sku", "category", "brand", "confidence", "baseline_title", "candidate_title")
ABOUT_PAIR = tuple("product_id" if name == "sku" else name for name in PAIR_FIELDS)
ABOUT_SOURCES = ("baseline", "baseline_version", "candidate", "generator_version")
VOTE_COLUMNS = (
    "item", "rater", "label", "counted", "purpose", "excluded", "changed",
    *ABOUT_SOURCES, *ABOUT_PAIR,
    "candidate_side", "choice", "expected", "milliseconds", "voted_at",
    "tags", "comment", "suggestion", "sequential", "held_back",
)  # fmt: skip
PAIR_COLUMNS = ("item", "changed", "votes", "good", "same", "bad", "gsb", *ABOUT_SOURCES, *ABOUT_PAIR)
SUMMARY_COLUMNS = (
    "baseline", "votes", "good", "same", "bad",
    "good_rate", "same_rate", "bad_rate", "gsb", "low", "high",
    "verdict", "method", "pairs", "clusters", "raters", "excluded_raters",
    "se_clustered_by_item", "se_clustered_by_item_and_rater",
    "general_low", "general_high", "too_few_raters",
    "sampled_pairs", "share_changed", "whole_gsb", "whole_low", "whole_high",
    "alpha_nominal", "alpha_ordinal", "fleiss_kappa",
    "study", "candidate", "generator_version",
)  # fmt: skip


def votes_table(study: Study, *, pseudonyms: bool) -> Table:
    """A row for each standing vote, and a row with no label for each sampled pair that has none."""
    return Table(VOTE_COLUMNS, _vote_rows(study, pseudonyms))


def pairs_table(study: Study) -> Table:
    return Table(PAIR_COLUMNS, _pair_rows(study))


def summary_document(tally: Tally, *, pseudonyms: bool) -> dict[str, Any]:
    study = tally.study
    about = {
        "study": study.name,
        "state": study.state,
        "stopped_early": study.stopped_early,
        "candidate": str(study.candidate),
        "generator_version": study.candidate.version,
        "excluded_raters": [asdict(each) for each in tally.exclusions(pseudonyms=pseudonyms)],
    }
    return about | figures(tally.pooled, list(tally.comparisons.values()))


def summary_table(tally: Tally) -> Table:
    """A row for each baseline."""
    study, rows = tally.study, []
    for comparison in tally.comparisons.values():
        summary, whole = comparison.summary, comparison.summary.whole_sample
        row: dict[str, Any] = {"study": study.name, "candidate": str(study.candidate), "baseline": comparison.baseline}
        row |= {name: value for name, value in summary.as_dict().items() if name in SUMMARY_COLUMNS}
        row["low"], row["high"] = summary.interval
        row["general_low"], row["general_high"] = summary.interval_clustered_by_item_and_rater or (None, None)
        row |= {"generator_version": study.candidate.version, "excluded_raters": len(tally.exclusions())}
        if whole:
            row |= {"sampled_pairs": whole.pairs, "share_changed": whole.share_changed, "whole_gsb": whole.gsb}
            row["whole_low"], row["whole_high"] = whole.interval or (None, None)
        rows.append(tuple(map(row.get, SUMMARY_COLUMNS)))
    return Table(SUMMARY_COLUMNS, [rows])


def _vote_rows(study: Study, pseudonyms: bool) -> Iterator[list[tuple]]:
    seats, sources, reach, sequential = seats_of(study), _sources(study), reach_of(study), is_sequential(study)
    names = rater_names(seats, pseudonyms=pseudonyms)
    raters = {seat.pk: (name, seat.excluded) for seat, name in zip(seats, names, strict=True)}
    # Tags and times come as text: parsing them only to write them again would take a third of the export's time.
    fields = (
        "pair", "seat", "purpose", "score", "candidate_left", "choice", "milliseconds", "comment", "suggestion",
        Cast("tags", TextField()), Cast("voted_at", TextField()), reach.too_late,
    )  # fmt: skip
    real_purpose, real_kind, unchanged = str(Purpose.REAL), str(PairKind.REAL), str(PairKind.UNCHANGED)
    for pairs, standing in _batches(study):
        votes = defaultdict(list)
        for vote in standing.values_list(*fields):
            if vote[1] in raters:  # not so for a rater who joined during the export
                votes[vote[0]].append(vote)
        rows = []
        for item, kind, baseline, expected, *about in pairs:
            shared = (kind != unchanged, *sources[baseline], *about)
            waiting = about[1] >= reach.before_rank
            for _, seat, purpose, score, left, choice, took, comment, suggestion, tags, at, late in votes[item]:
                rater, excluded = raters[seat]
                counted = purpose == real_purpose and not excluded
                held_back = counted and (waiting or late == 1)
                rows.append((
                    item, rater, LABELS[score], counted, purpose, excluded, *shared,
                    "left" if left else "right", choice, LABELS.get(expected), took, f"{at[:10]}T{at[11:19]}Z",
                    _joined(tags), comment, suggestion, sequential, held_back,
                ))  # fmt: skip
            if not votes[item] and kind in (real_kind, unchanged):
                rows.append((item, None, None, False, real_purpose, False, *shared, *[None] * 8, sequential, False))
        yield rows


def _pair_rows(study: Study) -> Iterator[list[tuple]]:
    sources = _sources(study)
    counting = set(study.seats.filter(excluded=False).values_list("pk", flat=True))
    for pairs, standing in _batches(study):
        counts: dict[int, list[int]] = defaultdict(lambda: [0, 0, 0])
        for item, seat, score in standing.filter(purpose=Purpose.REAL).values_list("pair", "seat", "score"):
            counts[item][1 - (score or 0)] += seat in counting
        rows = []
        for item, kind, baseline, _, *about in pairs:
            if kind in SAMPLED:
                good, same, bad = counts[item]
                gsb = (good - bad) / votes if (votes := good + same + bad) else None
                rows.append((item, kind == PairKind.REAL, votes, good, same, bad, gsb, *sources[baseline], *about))
        yield rows


def _batches(study: Study) -> Iterator[tuple[list[tuple], QuerySet[Assignment]]]:
    """Pairs in the order of their ids, with their standing votes. Ranges of ids keep every query on an index."""
    # Without the + 0, PostgreSQL looks for the ends by walking every study's pairs in the order of their ids.
    ids = study.pairs.aggregate(first=Min(F("pk") + 0), last=Max(F("pk") + 0))
    pairs = study.pairs.order_by("pk").values_list("pk", "kind", "baseline", "expected", *PAIR_FIELDS)
    start = ids["first"]
    while start is not None and (batch := list(pairs.filter(pk__range=(start, ids["last"]))[:PAIRS_PER_BATCH])):
        votes = Assignment.objects.filter(pair__gte=start, pair__lte=batch[-1][0], state=Standing.VOTED)
        yield batch, votes.order_by("pair", "seat", "purpose")
        start = batch[-1][0] + 1


def _sources(study: Study) -> dict[int | None, tuple[str, str, str, str]]:
    candidate = (str(study.candidate), study.candidate.version)
    return {None: ("", "", *candidate)} | {
        baseline.pk: (name, baseline.run.version if baseline.run else "", *candidate)
        for baseline, name in baseline_names(study).items()
    }


@lru_cache(maxsize=256)
def _joined(tags: str) -> str:
    return "; ".join(loads(tags))
