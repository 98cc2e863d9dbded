"""Creating an experiment, moving it through its periods, and deleting it."""

import secrets

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.catalogue.models import Catalogue, TextKind
from annotations.errors import Refusal
from annotations.experiments.models import Experiment, Period, Stage
from annotations.experiments.reports import delete_report, keep_report
from annotations.jobs.control import delete_job, start_job_on
from annotations.jobs.models import Queue
from annotations.publishing.approving import lock_catalogue
from annotations.publishing.models import Release
from annotations.publishing.platforms import free_label_slots, newest_batch
from annotations.publishing.releases import make_live, new_release, publishable

RUNNING = (Stage.FIRST, Stage.SECOND)

_FOLLOWS: dict[str, tuple[Stage, ...]] = {
    Stage.FIRST: (Stage.READY,),
    Stage.SECOND: (Stage.FIRST,),
    Stage.ENDED: RUNNING,
}


@transaction.atomic
def create_experiment(
    *,
    catalogue: Catalogue,
    name: str,
    seed: int | None = None,
    label_slot: int | None = None,
    past: File | None = None,
    user: User,
) -> Experiment:
    """Start the job that splits the products. `past` is a product report to balance the groups on."""
    batch = newest_batch(catalogue)
    if catalogue.kind != TextKind.TITLE:
        raise Refusal("An experiment splits products by a custom label, which search ads do not have.")
    if not publishable(batch).exists():
        raise Refusal("An experiment tests approved titles, and there are none. Approve some first.")
    if not (free := free_label_slots(batch)):
        raise Refusal(f"All five custom labels are in use in {batch}. Free one, and upload the products again.")
    if label_slot is not None and label_slot not in free:
        raise Refusal(f"Custom label {label_slot} is in use. These are free: {', '.join(map(str, free))}.")
    first, second = (
        new_release(
            catalogue=catalogue,
            name=f"{name}, {period} period",
            user=user,
            label_slot=free[-1] if label_slot is None else label_slot,
        )
        for period in ("first", "second")
    )
    seed = secrets.randbelow(2**31) if seed is None else seed
    experiment = Experiment.objects.create(
        catalogue=catalogue, name=name, seed=seed, first=first, second=second, created_by=user
    )
    if past:
        keep_report(experiment=experiment, period=Period.PAST, file=past, mapping={}, user=user)
    start_job_on(experiment, kind="split", queue=Queue.IO, title=f"Split the products for {name}", user=user)
    return experiment


@transaction.atomic
def move_experiment(*, experiment: Experiment, stage: str, user: User) -> None:
    """A period makes its release live, and keeps it so. After the end, it stays until another is published."""
    lock_catalogue(experiment.catalogue_id)
    experiment.refresh_from_db()
    if experiment.stage not in _FOLLOWS.get(stage, ()):
        raise Refusal(f"That cannot be done now. {experiment}: {experiment.get_stage_display().lower()}.")
    Release.objects.filter(pk__in=[experiment.first_id, experiment.second_id]).update(held_by="")
    if stage != Stage.ENDED:
        make_live(release=getattr(experiment, stage), user=user, held_by=experiment.name)
    else:
        audit(user, f"Ended the experiment {experiment}")
    experiment.stage = stage
    setattr(experiment, f"{stage}_at", timezone.now())
    experiment.save(update_fields=["stage", f"{stage}_at"])


def delete_experiment(*, experiment: Experiment, user: User) -> None:
    """With its reports, and with its releases unless one is live."""
    with transaction.atomic():
        lock_catalogue(experiment.catalogue_id)
        experiment.refresh_from_db()
        if experiment.stage in RUNNING:
            raise Refusal(f"{experiment} is running. End it first.")
        delete_job(experiment.job)
        for report in experiment.reports.all():
            delete_report(report)
        audit(user, f"Deleted the experiment {experiment}")
        experiment.delete()
        Release.objects.filter(pk__in=[experiment.first_id, experiment.second_id], live=False).delete()
