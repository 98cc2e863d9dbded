"""An experiment's ad reports: keeping an upload, reading it in a job, and working out the results."""

import uuid
from array import array
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from sys import intern

import numpy as np
from django.core.files import File
from django.db import transaction

from annotations.accounts.models import User
from annotations.bulk import delete_rows, insert_rows
from annotations.errors import Refusal
from annotations.experiments.groups import Matched, match_report
from annotations.experiments.models import Experiment, Period, Report, Traffic
from annotations.experiments.table5 import table5
from annotations.feeds.ad_reports import FIGURES, open_report, read_ad_report
from annotations.feeds.options import ReadOptions
from annotations.jobs.control import delete_job, start_job_on
from annotations.jobs.models import Queue
from annotations.jobs.work import Work
from annotations.publishing.ids import current_id_map
from annotations.storage import on_disk

_CHUNK = 20_000


def add_report(*, experiment: Experiment, period: str, file: File, mapping: Mapping[str, str], user: User) -> Report:
    """Once it is read it replaces that period's report. One that is refused replaces nothing."""
    if not experiment.balance:
        raise Refusal("The products have not been split yet.")
    with transaction.atomic():
        report = keep_report(experiment=experiment, period=period, file=file, mapping=mapping, user=user)
        url, title = experiment.get_absolute_url(), f"Read {report.name}"
        start_job_on(report, kind="ad_report", queue=Queue.IO, title=title, url=url, user=user)
    return report


def keep_report(*, experiment: Experiment, period: str, file: File, mapping: Mapping[str, str], user: User) -> Report:
    """A file of the wrong kind is refused at once."""
    name = PurePosixPath(file.name or "report").name[:255]
    report = Report(experiment=experiment, period=period, name=name, mapping=dict(mapping), created_by=user)
    report.file.save(f"ad-reports/{uuid.uuid4().hex}", file, save=False)
    try:
        with on_disk(report.file) as path, open_report(path, ReadOptions(mapping=mapping)):
            report.save()
    except BaseException:
        report.file.delete(save=False)
        raise
    return report


def read_report(report: Report, skus: Sequence[str]) -> Matched:
    """Members are positions in `skus`."""
    positions = {sku: position for position, sku in enumerate(skus)}

    def ids() -> Iterator[tuple[str, int]]:
        yield from positions.items()
        if id_map := current_id_map(report.experiment.catalogue):
            yield from (
                (key, positions[sku]) for key, sku in id_map.ids.values_list("value", "sku") if sku in positions
            )

    with on_disk(report.file) as path:
        return match_report(read_ad_report(path, ReadOptions(mapping=report.mapping)), ids())


def current_report(experiment: Experiment, period: str) -> Report | None:
    return experiment.reports.filter(period=period, ready=True).order_by("pk").last()


def continue_report(work: Work) -> bool:
    report = Report.objects.filter(pk=work.subject_id, ready=False).first()
    if not report:
        return True
    experiment = report.experiment
    skus, units, in_test = zip(*experiment.members.order_by("pk").values_list("sku", "unit", "test"), strict=True)
    test = np.zeros(max(units) + 1, bool)
    test[list(units)] = in_test
    work.report(stage="Reading the report")
    periods = {report.period: (matched := read_report(report, skus))}
    delete_rows(report.traffic.all())  # of an attempt that was cut short
    _store(work, report, matched, skus)

    work.report(fraction=0.8, stage="Comparing the periods")
    other_period = Period.SECOND if report.period == Period.FIRST else Period.FIRST
    results = None
    if other := current_report(experiment, other_period):
        periods[other.period] = _stored(other, skus)
        results = table5(periods[Period.FIRST], periods[Period.SECOND], units=np.array(units), test=test)
    with work.commit():
        Experiment.objects.select_for_update().get(pk=experiment.pk)
        if current_report(experiment, other_period) != other:  # another worker has read one meanwhile
            return False
        Experiment.objects.filter(pk=experiment.pk).update(results=results)
        report.ready, report.coverage = True, matched.coverage
        report.save(update_fields=["ready", "coverage"])
    report.file.delete()
    for earlier in experiment.reports.filter(period=report.period, pk__lt=report.pk):
        delete_report(earlier)
    return True


def delete_report(report: Report) -> None:
    delete_job(report.job)
    report.file.delete(save=False)
    report.delete()


def _store(work: Work, report: Report, matched: Matched, skus: Sequence[str]) -> None:
    for start in range(0, len(matched.members), _CHUNK):
        part = slice(start, start + _CHUNK)
        columns = (
            matched.members[part].tolist(),
            matched.countries[part],
            matched.currencies[part],
            matched.totals[part].tolist(),
        )
        rows = [(report.pk, skus[member], *place, *totals) for member, *place, totals in zip(*columns, strict=True)]
        with work.commit(fraction=0.5 + 0.3 * start / len(matched.members)):
            insert_rows(Traffic, ("report_id", "sku", "country", "currency", *FIGURES), rows)


def _stored(report: Report, skus: Sequence[str]) -> Matched:
    positions = {sku: position for position, sku in enumerate(skus)}
    members, countries, currencies, totals = [], [], [], array("d")
    for sku, country, currency, *figures in report.traffic.values_list("sku", "country", "currency", *FIGURES).iterator(
        _CHUNK
    ):
        members.append(positions[sku])
        countries.append(intern(country))
        currencies.append(intern(currency))
        totals.extend(figures)
    return Matched(
        np.array(members), countries, currencies, np.frombuffer(totals).reshape(-1, len(FIGURES)), report.coverage
    )
