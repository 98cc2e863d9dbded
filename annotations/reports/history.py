"""How each generator has fared across studies."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from annotations.reports.tally import Tally
from annotations.stats.gsb import Summary
from annotations.studies.models import Study


@dataclass(frozen=True)
class Outing:
    """One generator against one baseline in one study."""

    study: Study
    baseline: str
    summary: Summary


def opened_studies() -> QuerySet[Study]:
    """Newest generator first, and each generator's newest study first."""
    studies = Study.objects.filter(opened_at__isnull=False).select_related("candidate__generator", "batch")
    return studies.order_by("-candidate__generator_id", "-opened_at")


def outings(studies: Iterable[Study]) -> list[Outing]:
    return [
        Outing(study, each.baseline, each.summary) for study in studies for each in Tally(study).comparisons.values()
    ]
