"""A study's GSB by category, brand, title length, confidence, reason tag or uploaded column."""

from collections import Counter, defaultdict

import numpy as np
from django.db.models import TextField
from django.db.models.functions import Cast, Length
from orjson import loads

from annotations.errors import Refusal
from annotations.reports.tally import Tally
from annotations.stats.breakdown import Group, breakdown, group_values
from annotations.studies.models import Baseline, Pair, Study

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


def dimensions(study: Study) -> dict[str, str]:
    return DIMENSIONS | {COLUMN + name: f"Column: {name}" for name in study.batch.attribute_names}


def break_down(tally: Tally, baseline: Baseline, by: str) -> list[Group]:
    if by not in (known := dimensions(tally.study)):
        raise Refusal(f"This study cannot be broken down by “{by}”. Choose one of: {', '.join(known)}.")
    if by == TAG:
        return _by_tag(tally, baseline)
    votes = tally.comparisons[baseline].votes
    pairs, of_vote = np.unique(votes.pair, return_inverse=True)
    values = _values(tally, baseline, by)
    grouping = group_values([values.get(pk) for pk in tally.pair_ids[pairs].tolist()], bins=by not in NAMES)
    return breakdown(votes, grouping.at(of_vote))


def _values(tally: Tally, baseline: Baseline, by: str) -> dict[int, object]:
    pairs = Pair.objects.filter(study=tally.study, baseline=baseline, pk__in=tally.standing.values("pair"))
    if by.startswith(COLUMN):
        # The header is looked up here: in SQL, a header such as "2024" would be taken for a position in a list.
        rows = pairs.values_list("pk", Cast("product__attributes", TextField())).iterator()
        return {pk: loads(attributes).get(by.removeprefix(COLUMN)) for pk, attributes in rows}
    if by == "top_category":
        return {pk: path.partition(">")[0] for pk, path in pairs.values_list("pk", "category")}
    return dict(pairs.values_list("pk", Length("baseline_title") if by == "length" else by))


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
