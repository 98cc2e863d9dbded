"""A study's GSB by category, brand, title length, confidence, reason tag or uploaded column."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db.models import Expression, F, Func, TextField, Value
from django.db.models.functions import Length

from annotations.errors import Refusal
from annotations.reports.arrays import ids_by_value, positions
from annotations.reports.layout import about_pairs, sampled_pairs
from annotations.reports.tally import Tally
from annotations.stats.breakdown import Group, Groups, group_numbered, number_values
from annotations.stats.votes import Integers
from annotations.studies.models import Baseline, Study

MOST_GROUPS_SHOWN = 50
TAG = "tag"
COLUMN = "column:"
NAMES = ("category", "top_category", "brand")  # never cut into ranges, even when they are numbers
DIMENSIONS = {
    "category": "Category",
    "top_category": "Top-level category",
    "brand": "Brand",
    "length": "Length of the baseline title",
    "confidence": "Generator confidence",
    TAG: "Reason tag",
}


class Cell(Func):
    """A product's attribute by its header. Django's own lookup takes a header such as "2024" for a place in a list."""

    template, arg_joiner, output_field = "(%(expressions)s::text)", " ->> ", TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "(SELECT value FROM json_each(%(expressions)s)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") WHERE key = ", **context)


def dimensions(study: Study) -> dict[str, str]:
    return DIMENSIONS | {COLUMN + name: f"Column: {name}" for name in study.batch.attribute_names}


def break_down(tally: Tally, baseline: Baseline, by: str) -> Sequence[Group]:
    if by not in (known := dimensions(tally.study)):
        raise Refusal(f"This study cannot be broken down by “{by}”. Choose one of: {', '.join(known)}.")
    if by == TAG:
        return _by_tag(tally, baseline)
    votes = tally.comparisons[baseline].votes
    texts, kind = about_pairs(tally.study, ("values", by), lambda: _values(tally, by))
    voted = np.bincount(votes.pair, minlength=len(kind)) > 0
    grouping = group_numbered(texts, kind[voted], bins=by not in NAMES)
    return Groups(votes, grouping.at((voted.cumsum() - 1)[votes.pair]))


def judged(groups: Sequence[Group]) -> list[Group]:
    """Those large enough to have an interval. A tag never has one."""
    return groups.judged if isinstance(groups, Groups) else []


def _values(tally: Tally, by: str) -> tuple[list[str], Integers]:
    """The distinct values, and which of them each pair has."""
    value: Expression | F = Length("baseline_title") if by == "length" else F(by.removeprefix("top_"))
    if by.startswith(COLUMN):
        value = Cell("product__attributes", Value(by.removeprefix(COLUMN)))
    values, sizes, ids = ids_by_value(sampled_pairs(tally.study), value)
    texts, kinds = number_values([path.partition(">")[0] for path in values] if by == "top_category" else values)
    kind = np.zeros(len(tally.pair_ids), np.int64)
    kind[positions(ids, tally.pair_ids)] = np.repeat(kinds, sizes)
    return texts, kind


def _by_tag(tally: Tally, baseline: Baseline) -> list[Group]:
    """Raters choose tags to explain their votes, so a tag's GSB describes those votes and gets no verdict."""
    tagged = tally.standing.filter(pair__baseline=baseline, seat__excluded=False).exclude(tags=[])
    scores: dict[str, Counter[int | None]] = defaultdict(Counter)
    pairs: dict[str, set[int]] = defaultdict(set)
    for pair, score, tags in tagged.values_list("pair", "score", "tags").iterator():
        for tag in set(tags):
            scores[tag][score] += 1
            pairs[tag].add(pair)
    groups = [
        Group(tag, len(pairs[tag]), n.total(), n[1], n[0], n[-1], (n[1] - n[-1]) / n.total(), None, "")
        for tag, n in scores.items()
    ]
    return sorted(groups, key=lambda group: (-group.votes, group.name))
