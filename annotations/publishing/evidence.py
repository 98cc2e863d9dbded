"""What raters have said about a run's titles, in this study or in any other of the catalogue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from django.db.models import Q, QuerySet

from annotations.generation.models import Run
from annotations.reports import findings
from annotations.reports.arrays import integer_columns, positions
from annotations.reports.layout import about_pairs
from annotations.reports.tally import Tally
from annotations.stats.votes import Integers
from annotations.studies.models import Baseline, PairKind, Study

Family = tuple[str, str, str]
CANDIDATE, BASELINE = "candidate_title", "baseline_title"
MOST_LISTED = 5000


def family_of(group: str, sku: str, title: str) -> Family:
    """The variants that share a title. A study shows one of them, and a ruling reaches all."""
    return group, "" if group else sku, title


def studies_of(run: Run) -> QuerySet[Study]:
    """The opened studies that tested this run's generator on its catalogue, newest first."""
    return Study.objects.filter(
        batch__catalogue=run.batch.catalogue_id,
        candidate__generator=run.generator_id,
        candidate__version=run.version,
        opened_at__isnull=False,
    ).order_by("-pk")


class Links(NamedTuple):
    """Parallel arrays: a pair, a product that its votes speak for, and the first product of that one's family."""

    pair: Integers
    product: Integers
    lead: Integers


class Voted(NamedTuple):
    """The sorted ids of products, and how many families the good ones make."""

    good: Integers
    down: Integers
    good_families: int


@dataclass
class Evidence:
    run: Run
    study: Study | None
    _tallies: dict[int, Tally] = field(default_factory=dict)

    @cached_property
    def baseline(self) -> Baseline | None:
        """The original titles, where the study had them."""
        baselines = list(self.study.baselines.all()) if self.study else []
        return min(baselines, key=lambda baseline: baseline.run_id is not None, default=None)

    @cached_property
    def verdict(self) -> str:
        """`better`, `worse` or `unknown`, as the report says at this moment."""
        return self._tally(self.baseline.study).comparisons[self.baseline].verdict if self.baseline else "unknown"

    @cached_property
    def harmed(self) -> list[str]:
        return findings.harmed_categories(self._tally(self.baseline.study), self.baseline) if self.baseline else []

    @cached_property
    def voted(self) -> Voted:
        return self.voted_among(None)

    def voted_among(self, products: Sequence[int] | None) -> Voted:
        """Good is a win in this study. Down is a loss in any, as the candidate or as a baseline, and outweighs it."""
        won = leads = lost = np.zeros(0, np.int64)
        for baseline, side, links in self._links:
            if products is not None:
                chosen = np.isin(links.product, products)
                links = Links(*(column[chosen] for column in links))
            if not len(links.pair):
                continue
            if products is None:
                tally = self._tally(baseline.study)
                margin = tally.margins[positions(links.pair, tally.pair_ids)]
            else:
                margin = findings.margins(links.pair)
            lost = np.append(lost, links.product[margin < 0 if side == CANDIDATE else margin > 0])
            if (baseline, side) == (self.baseline, CANDIDATE):
                won, leads = links.product[margin > 0], links.lead[margin > 0]
        stands = ~np.isin(won, lost)
        return Voted(_distinct(won[stands]), _distinct(lost), len(_distinct(leads[stands])))

    def _tally(self, study: Study) -> Tally:
        if study.pk not in self._tallies:
            self._tallies[study.pk] = Tally(study)
        return self._tallies[study.pk]

    @cached_property
    def _links(self) -> list[tuple[Baseline, str, Links]]:
        run, found = self.run, []
        opened = Baseline.objects.filter(study__batch__catalogue=run.batch.catalogue_id, study__opened_at__isnull=False)
        for baseline in opened.select_related("study").defer("study__among"):
            for side in (CANDIDATE, BASELINE) if baseline.run_id else (CANDIDATE,):
                topic = ("links", baseline.pk, side, run, run.total)
                found.append((baseline, side, about_pairs(baseline.study, topic, partial(_link, run, baseline, side))))
        return found


def _distinct(ids: Integers) -> Integers:
    ids = np.sort(ids)
    return ids[np.diff(ids, prepend=-1) > 0]


def _link(run: Run, baseline: Baseline, side: str) -> Links:
    """A pair speaks for the families to which this run gives the very title voted on, whichever batch the study had."""
    pairs = baseline.pairs.filter(study=baseline.study_id, kind=PairKind.REAL)
    links = np.zeros((3, 0), np.int64)
    if baseline.study.candidate_id == run.pk and not baseline.run_id:  # the usual case, which needs no text compared
        pair, product = integer_columns(pairs, "pk", "product")
        (grouped,) = integer_columns(run.batch.products.exclude(group=""), "pk")
        links = np.stack([pair, product, product])[:, ~np.isin(product, grouped)]
        pairs = pairs.exclude(product__group="") if len(grouped) else pairs.none()
    matched = np.fromiter(_match(run, pairs, side), np.dtype((np.int64, 3)))
    return Links(*np.hstack([links, matched.T]))


def _match(run: Run, pairs: QuerySet, side: str) -> Iterator[tuple[int, int, int]]:
    shown: dict[Family, list[int]] = defaultdict(list)
    for pk, *names in pairs.values_list("pk", "product__group", "sku", side):
        shown[family_of(*names)].append(pk)
    if not shown:
        return
    rewrites, groups = run.rewrites.filter(changed=True), {group for group, _, _ in shown} - {""}
    # Lists, not subqueries: under an OR, PostgreSQL runs a large subquery again for every row.
    if len(shown) <= MOST_LISTED:
        skus = [sku for group, sku, _ in shown if not group]
        rewrites = rewrites.filter(Q(product__sku__in=skus) | Q(product__group__in=groups))
    members: dict[Family, list[int]] = defaultdict(list)
    voters: dict[Family, set[int]] = defaultdict(set)
    for pk, group, sku, old, new in rewrites.values_list(
        "product", "product__group", "product__sku", "product__title", "text"
    ):
        members[family := family_of(group, sku, old)].append(pk)
        voters[family].update(shown.get(family_of(group, sku, new), ()))
    for family, products in members.items():
        lead = min(products)
        yield from ((pair, product, lead) for pair in voters[family] for product in products)
