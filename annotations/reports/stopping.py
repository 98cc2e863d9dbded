"""Closes the studies that were set to stop once their verdict is in."""

import time
from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from annotations.errors import Refusal
from annotations.reports.models import Stop
from annotations.reports.reach import Reach, reach_of
from annotations.reports.tally import Tally
from annotations.studies.lifecycle import is_complete, mark_closed
from annotations.studies.models import Study, StudyState

REST_PER_SECOND_OF_WORK = 20  # a very large study is read less often, so that it never slows its own raters
_rest_until: dict[int, float] = {}


def stop_decided_studies() -> None:
    for study in Study.objects.filter(state=StudyState.OPEN, stop_on_verdict=True):
        if (began := time.monotonic()) >= _rest_until.get(study.pk, began):
            stop_if_decided(study=study)
            _rest_until[study.pk] = began + REST_PER_SECOND_OF_WORK * (time.monotonic() - began)


def stop_if_decided(*, study: Study) -> None:
    """Close the study once every baseline with pairs to vote on has a verdict."""
    before_rank, now = reach_of(study).before_rank, timezone.now()
    comparisons = Tally(study, Reach(before_rank, now)).comparisons
    verdicts = [each.verdict for baseline, each in comparisons.items() if baseline.pair_count]
    if not verdicts or "unknown" in verdicts:
        return
    stopped_early = not is_complete(study)
    with suppress(Refusal), transaction.atomic():  # refused if an admin has just closed it
        mark_closed(study=study, stopped_early=stopped_early)
        Stop.objects.create(study=study, before_rank=before_rank, read_at=now)
