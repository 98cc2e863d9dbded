"""Creating a study."""

import secrets
from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from annotations.accounts.models import User
from annotations.errors import Refusal
from annotations.generation.models import Run
from annotations.jobs.control import start_job_on
from annotations.jobs.models import Queue
from annotations.studies.briefings import BRIEFINGS
from annotations.studies.models import Baseline, Study

MAX_TAGS, MAX_TAG_LENGTH = 20, 40
MAX_BASELINES = 10


@transaction.atomic
def create_study(
    *,
    candidate: Run,
    baselines: Sequence[Run | None] = (None,),
    runners_up: bool = False,
    name: str = "",
    seed: int | None = None,
    guidelines: str = "",
    reason_tags: Sequence[str] = (),
    user: User | None,
    **settings: Any,
) -> Study:
    """Start preparing a study of `candidate` against each baseline, where None stands for the original titles.

    `runners_up` adds the candidate's own second choices as a baseline, so that votes say which of two good orders
    raters prefer. `reason_tags` are added to the usual ones. `settings` are further fields of Study.
    """
    baselines = list(dict.fromkeys(baselines))
    _check_sources(candidate, baselines, runners_up)
    kind = candidate.batch.catalogue.kind
    briefing = BRIEFINGS[kind]
    tags = list(dict.fromkeys([*briefing.reason_tags, *filter(None, map(str.strip, reason_tags))]))
    if len(tags) > MAX_TAGS or max(map(len, tags)) > MAX_TAG_LENGTH:
        raise Refusal(f"A study has at most {MAX_TAGS} reason tags, of at most {MAX_TAG_LENGTH} characters each.")
    study = Study.objects.create(
        # Raters see the name, so the default one keeps the generator out of it.
        name=name or f"{kind.capitalize()}s of {candidate.batch}"[:190] + _numeral(candidate.batch.studies.count() + 1),
        kind=kind,
        batch=candidate.batch,
        candidate=candidate,
        seed=secrets.randbelow(2**31) if seed is None else seed,
        guidelines=guidelines or briefing.guidelines,
        reason_tags=tags,
        created_by=user,
        **{"visible_length": briefing.visible_length, **settings},
    )
    names = Counter(str(run) for run in [candidate, *baselines])
    for run in baselines:
        label = "Original" if run is None else f"{run} (run {run.pk})" if names[str(run)] > 1 else str(run)
        Baseline.objects.create(study=study, run=run, name=label)
    if runners_up:
        Baseline.objects.create(study=study, run=candidate, name="Runners-up", runners_up=True)
    start_job_on(study, kind="prepare_study", queue=Queue.IO, title=f"Prepare the pairs of {study}", user=user)
    return study


def _numeral(number: int) -> str:
    return f" ({number})" if number > 1 else ""


def _check_sources(candidate: Run, baselines: list[Run | None], runners_up: bool) -> None:
    if not 1 <= len(baselines) + runners_up <= MAX_BASELINES:
        raise Refusal(f"Choose 1 to {MAX_BASELINES} sets of titles to compare with.")
    if candidate in baselines:
        raise Refusal("Titles cannot be compared with themselves. Choose another baseline.")
    for run in filter(None, [candidate, *baselines]):
        if not run.ready:
            raise Refusal(f"{run} has not finished writing its titles.")
        if run.batch_id != candidate.batch_id:
            raise Refusal(f"The titles by {run} belong to another batch.")
