"""What raters have said about a run's titles, in this study or in any other of the catalogue."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet

from annotations.generation.models import Run
from annotations.reports import findings
from annotations.studies.models import Baseline, Pair, Study

Family = tuple[str, str, str]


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


@dataclass
class Evidence:
    run: Run
    study: Study | None

    @cached_property
    def baseline(self) -> Baseline | None:
        """The original titles, where the study had them."""
        baselines = list(self.study.baselines.all()) if self.study else []
        return min(baselines, key=lambda baseline: baseline.run_id is not None, default=None)

    @cached_property
    def verdict(self) -> str:
        return findings.verdict(self.baseline) if self.baseline else "unknown"

    @cached_property
    def harmed(self) -> list[str]:
        return findings.harmed_categories(self.baseline) if self.baseline else []

    @cached_property
    def good(self) -> set[Family]:
        won = self._families(findings.voted_good(self.baseline), "candidate_title") if self.baseline else set()
        return won - self.down

    @cached_property
    def down(self) -> set[Family]:
        """A title may also have lost as the baseline of another generator."""
        lost = set()
        for baseline in Baseline.objects.filter(study__batch__catalogue=self.run.batch.catalogue_id):
            lost |= self._families(findings.voted_down(baseline), "candidate_title")
            if baseline.run_id:
                lost |= self._families(findings.voted_good(baseline), "baseline_title")
        return lost

    def _families(self, pairs: QuerySet[Pair], side: str) -> set[Family]:
        """Those to which this run gives the very title that was voted on, whichever batch the study had."""
        voted = {family_of(*row) for row in pairs.values_list("product__group", "sku", side)}
        if not voted:
            return set()
        rewrites = self.run.rewrites.filter(changed=True, text__in=pairs.values(side))
        rows = rewrites.values_list("product__group", "product__sku", "product__title", "text")
        return {family_of(group, sku, old) for group, sku, old, new in rows if family_of(group, sku, new) in voted}
