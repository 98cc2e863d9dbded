"""Making a release of the approved titles, and choosing which release is live."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, RestrictedError, Subquery

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.bulk import insert_rows, refresh_statistics
from annotations.catalogue.models import Batch, Catalogue, Product
from annotations.errors import Refusal
from annotations.jobs.control import start_job_on
from annotations.jobs.models import ACTIVE, Queue
from annotations.jobs.work import Work
from annotations.publishing.approving import check_no_ruling_runs, lock_catalogue
from annotations.publishing.ids import current_id_map
from annotations.publishing.models import Decision, DecisionQuerySet, Entry, Release
from annotations.publishing.platforms import newest_batch

CHUNK = 5000


@dataclass(frozen=True)
class Readiness:
    """What a release would hold now. `matched` counts those with an id on the ad platform, if ids were uploaded."""

    approved: int
    publishable: int
    matched: int | None

    @property
    def stale(self) -> int:
        return self.approved - self.publishable


def approvals_of(catalogue_id: int) -> DecisionQuerySet:
    return Decision.objects.filter(catalogue=catalogue_id).approvals()


def publishable(batch: Batch) -> QuerySet[Product]:
    return batch.products.filter(Exists(approvals_of(batch.catalogue_id).fresh()))


def readiness(catalogue: Catalogue) -> Readiness:
    products, id_map = publishable(newest_batch(catalogue)), current_id_map(catalogue)
    matched = products.filter(Exists(id_map.ids.filter(sku=OuterRef("sku")))).count() if id_map else None
    return Readiness(approvals_of(catalogue.pk).count(), products.count(), matched)


@transaction.atomic
def publish(*, catalogue: Catalogue, name: str, user: User) -> Release:
    """Start the job that makes a release of the approved titles that are not stale, and then makes it live."""
    release = new_release(catalogue=catalogue, name=name, user=user)
    _check_not_held(catalogue.pk)
    if busy := catalogue.releases.filter(job__state__in=ACTIVE).first():
        raise Refusal(f"{busy} is being published. Wait until it is live.")
    # An empty release is how published titles get taken down.
    has_published = catalogue.releases.filter(live=True).exists() or catalogue.decisions.filter(released=True).exists()
    if not has_published and not publishable(newest_batch(catalogue)).exists():
        raise Refusal("There is nothing to publish: no title is approved, or each one's product has changed since.")
    start_job_on(release, kind="release", queue=Queue.IO, title=f"Publish {release}", user=user)
    return release


def new_release(*, catalogue: Catalogue, name: str, user: User, label_slot: int | None = None) -> Release:
    """An empty one, inside a transaction."""
    lock_catalogue(catalogue.pk)
    check_no_ruling_runs(catalogue)
    if not (name := " ".join(name.split())):
        raise Refusal("Give the release a name.")
    if catalogue.releases.filter(name__iexact=name).exists():
        raise Refusal(f"{catalogue} has a release named “{name}” already. Choose another name.")
    batch = newest_batch(catalogue)
    return Release.objects.create(catalogue=catalogue, name=name, batch=batch, label_slot=label_slot, created_by=user)


def continue_release(work: Work) -> bool:
    release = Release.objects.filter(pk=work.subject_id, ready=False).first()
    if not release or not release.batch:
        return True
    approval = Subquery(approvals_of(release.catalogue_id).fresh().values("pk"))
    products = release.batch.products.order_by("pk").values_list("pk", "sku", approval)
    done = work.cursor.get("done", 0)
    while rows := list(products.filter(pk__gt=work.cursor.get("after", 0))[:CHUNK]):
        done += len(rows)
        with work.commit(fraction=done / release.batch.product_count, after=rows[-1][0], done=done):
            add_entries(release, [(sku, decision, "") for _, sku, decision in rows if decision])
        if work.should_yield():
            return False
    refresh_statistics(Entry)
    with work.commit():
        seal(release)
        make_live(release=release, user=release.created_by)
    return True


def add_entries(release: Release, rows: Sequence[tuple[str, int | None, str]]) -> None:
    """Each row is a product's id, its approval and its label."""
    insert_rows(Entry, ("release_id", "sku", "decision_id", "label"), [(release.pk, *row) for row in rows])
    Decision.objects.filter(pk__in=[row[1] for row in rows if row[1]], released=False).update(released=True)


def seal(release: Release) -> None:
    release.ready, release.title_count = True, release.entries.filter(decision__isnull=False).count()
    release.save(update_fields=["ready", "title_count"])


@transaction.atomic
def make_live(*, release: Release, user: User | None, held_by: str = "") -> None:
    """From now on the catalogue's feed URLs serve it. This is also how an earlier release is restored."""
    lock_catalogue(release.catalogue_id)
    if not release.ready:
        raise Refusal(f"{release} is not finished.")
    _check_not_held(release.catalogue_id)
    Release.objects.filter(catalogue=release.catalogue_id, live=True).update(live=False)
    release.live, release.held_by = True, held_by
    release.save(update_fields=["live", "held_by"])
    audit(user, f"Made {release} the live release of {release.catalogue}")


def _check_not_held(catalogue_id: int) -> None:
    if held := Release.objects.filter(catalogue=catalogue_id, live=True).exclude(held_by="").first():
        raise Refusal(f"The experiment {held.held_by} is running, and other titles would spoil it. End it first.")


def delete_release(*, release: Release, user: User) -> None:
    with transaction.atomic():
        lock_catalogue(release.catalogue_id)
        release.refresh_from_db()
        if release.live:
            _check_not_held(release.catalogue_id)
            if release.catalogue.feed_urls.exists():
                raise Refusal(f"Feed URLs serve {release}. Revoke them, or publish or restore another release, first.")
        if release.job and release.job.state in ACTIVE:
            raise Refusal(f"{release} is being made. Cancel that first.")
        audit(user, f"Deleted the release {release} of {release.catalogue}")
        try:
            release.delete()
        except RestrictedError:
            raise Refusal(f"{release} belongs to an experiment, and is deleted with it.") from None
