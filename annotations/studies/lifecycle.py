"""Opening, pausing, closing and deleting a study."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.errors import Refusal
from annotations.jobs.control import delete_job
from annotations.stats.planner import SECONDS_PER_VOTE, detectable
from annotations.studies.models import Assignment, PairKind, Purpose, Standing, Study, StudyState, Vote
from annotations.studies.pool import lock_study


@dataclass(frozen=True)
class Outlook:
    """What a study asks of its raters."""

    without_image: int
    votes: int
    seconds: int
    detectable_gsb: float


def outlook(study: Study) -> Outlook:
    per_pair = planned_votes_per_pair(study)
    votes = study.pair_count * per_pair
    return Outlook(
        without_image=study.pairs.filter(kind=PairKind.REAL, image__picture__isnull=True).count(),
        votes=votes,
        seconds=round(votes * (1 + study.check_rate) * SECONDS_PER_VOTE),
        detectable_gsb=detectable(min(each.pair_count for each in study.baselines.all()), votes_per_pair=per_pair),
    )


def planned_votes_per_pair(study: Study) -> int:
    return study.votes_per_pair or max(study.seats.filter(excluded=False).count(), 1)


def is_complete(study: Study) -> bool:
    """Whether every pair has its planned answers. A skip is an answer, or one skip would keep a study incomplete."""
    answers = Assignment.objects.filter(
        seat__study=study, seat__excluded=False, purpose=Purpose.REAL, state__in=(Standing.VOTED, Standing.PASSED)
    )
    by_pair = answers.values("pair").annotate(answers=Count("pk"))
    return by_pair.filter(answers__gte=planned_votes_per_pair(study)).count() >= study.pair_count


@transaction.atomic
def open_study(*, study: Study) -> None:
    _move(study, StudyState.OPEN, allowed=(StudyState.DRAFT, StudyState.PAUSED))
    if not study.pair_count:
        raise Refusal("No pair in this study has two different titles, so there is nothing to vote on.")
    study.opened_at = study.opened_at or timezone.now()
    study.save(update_fields=["opened_at"])


@transaction.atomic
def pause_study(*, study: Study) -> None:
    _move(study, StudyState.PAUSED, allowed=(StudyState.OPEN,))


def close_study(*, study: Study, by: User | None = None) -> None:
    """Closing is final: reopening after a look at the result would undo what the intervals promise."""
    mark_closed(study=study, stopped_early=not is_complete(study), by=by)  # counted before any lock is taken


@transaction.atomic
def mark_closed(*, study: Study, stopped_early: bool, by: User | None = None) -> None:
    _move(study, StudyState.CLOSED, allowed=(StudyState.OPEN, StudyState.PAUSED))
    study.closed_at, study.stopped_early = timezone.now(), stopped_early
    study.save(update_fields=["closed_at", "stopped_early"])
    audit(by, f"Closed the study {study}")


def _move(study: Study, state: str, *, allowed: tuple[str, ...]) -> None:
    lock_study(study.pk)
    study.refresh_from_db()
    if study.state not in allowed:
        now = {StudyState.DRAFT.value: "not open yet", StudyState.PREPARING.value: "still being prepared"}
        raise Refusal(f"{study} is {now.get(study.state, study.state)}.")
    study.state = state
    study.save(update_fields=["state"])
    study.seats.update(recalled=True)


def delete_study(*, study: Study, confirmation: str = "", by: User | None) -> None:
    votes = Vote.objects.filter(assignment__seat__study=study)
    count = Assignment.objects.filter(seat__in=list(study.seats.all()), state=Standing.VOTED).count()
    with transaction.atomic():
        delete_job(study.job)
        lock_study(study.pk)
        if confirmation.split() != study.name.split() and votes.exists():
            raise Refusal(f"This study holds votes. To delete it, type its name: {study}")
        audit(by, f"Deleted the study {study}, with {count:,} votes")
        study.delete()
