"""The job that splits an experiment's products, and fills its two releases."""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Subquery, Value
from django.db.models.fields.json import KT

from annotations.bulk import delete_rows, insert_rows, refresh_statistics
from annotations.catalogue.models import Batch
from annotations.errors import Refusal
from annotations.experiments.models import Experiment, Member, Period, Stage
from annotations.experiments.reports import read_report
from annotations.feeds.amounts import read_amount
from annotations.feeds.headers import header_key
from annotations.feeds.writing.edits import LABEL_PREFIX
from annotations.jobs.work import Work
from annotations.publishing.models import Decision, Entry
from annotations.publishing.releases import CHUNK, add_entries, approvals_of, seal
from annotations.stats.split import split_units

GROUPS = ("control", "test")
_TRAFFIC_COLUMNS = ("impressions", "impr", "clicks")


class _Product(NamedTuple):
    sku: str
    group: str
    category: str
    approval: int | None
    ours: int | None  # set if its title in the upload is one that we published
    traffic: Any

    @property
    def unit(self) -> tuple[str, str]:
        """A report cannot tell ids apart by letter case, so such products stay together too."""
        return self.group, "" if self.group else self.sku.lower()


def label_of(experiment: Experiment, group: str) -> str:
    return f"{LABEL_PREFIX}{experiment.pk}-{group}"


def continue_split(work: Work) -> bool:
    """In one piece, which starts afresh if it was cut short."""
    experiment = Experiment.objects.filter(pk=work.subject_id, stage=Stage.SPLITTING).first()
    if not experiment or not (batch := experiment.first.batch):
        return True
    work.report(stage="Splitting the products")
    column = next((name for key in _TRAFFIC_COLUMNS for name in batch.attribute_names if header_key(name) == key), "")
    members, settled = _choose(batch, column)
    numbers: dict[tuple[str, str], int] = {}
    units = np.array([numbers.setdefault(each.unit, len(numbers)) for each in members], dtype=np.int64)
    if len(numbers) < 2:
        raise Refusal(
            "An experiment needs at least two products with an approved title that the shop does not use yet."
        )
    traffic, source = _past_traffic(experiment, members, column)
    names = [members[at].category for at in np.unique(units, return_index=True)[1]]
    test = split_units(
        category=np.unique(names, return_inverse=True)[1],
        traffic=np.bincount(units, traffic).astype(float),
        products=np.bincount(units).astype(float),
        seed=experiment.seed,
    )[units]

    _store(work, experiment, members, settled, units, test)
    rewritten = np.array([each.approval is not None for each in members])
    experiment.balance = {"traffic_from": source, "settled": len(settled)} | {
        group: {
            "products": int(rows.sum()),
            "units": len(np.unique(units[rows])),
            "rewrites": int(rewritten[rows].sum()),
            "traffic": float(traffic[rows].sum()),
        }
        for group, rows in zip(GROUPS, (~test, test), strict=True)
    }
    with work.commit():
        seal(experiment.first)
        seal(experiment.second)
        experiment.stage = Stage.READY
        experiment.save(update_fields=["balance", "stage"])
    for report in experiment.reports.filter(period=Period.PAST):
        report.file.delete()
    return True


def _choose(batch: Batch, traffic_column: str) -> tuple[list[_Product], list[_Product]]:
    """The products to split: those with an approved title, and their variants. Others would only dilute the result.

    Also those that have a title of ours in the upload already, which keep it and stay out with their variants.
    """
    approval = Subquery(approvals_of(batch.catalogue_id).fresh().values("pk"))
    ours = Subquery(Decision.objects.filter(catalogue=batch.catalogue_id).came_back().values("pk"))
    traffic = KT(f"attributes__{traffic_column}") if traffic_column else Value("")
    rows = batch.products.values_list("sku", "group", "category", approval, ours, traffic)
    products = sorted(
        each for each in map(_Product._make, rows.iterator(CHUNK)) if each.group or each.approval or each.ours
    )
    settled = [each for each in products if each.ours]
    units = {each.unit for each in products if each.approval} - {each.unit for each in settled}
    return [each for each in products if each.unit in units], settled


def _past_traffic(experiment: Experiment, members: list[_Product], column: str) -> tuple[np.ndarray, str]:
    """Each product's impressions or clicks, and where they are from."""
    if report := experiment.reports.filter(period=Period.PAST).first():
        matched = read_report(report, [each.sku for each in members])
        report.ready, report.coverage = True, matched.coverage
        report.save(update_fields=["ready", "coverage"])
        return np.bincount(matched.members, matched.totals[:, 0], len(members)), f"impressions in {report.name}"
    traffic = np.zeros(len(members))
    for at, each in enumerate(members if column else ()):
        with suppress(ValueError):  # unknown traffic costs only some balance
            traffic[at] = read_amount(str(each.traffic or ""), whole=True).value
    return traffic, f"the column {column}" if traffic.any() else ""


def _store(
    work: Work,
    experiment: Experiment,
    members: list[_Product],
    settled: list[_Product],
    units: np.ndarray,
    test: np.ndarray,
) -> None:
    first, second = experiment.first, experiment.second
    for leftovers in (experiment.members.all(), first.entries.all(), second.entries.all()):
        delete_rows(leftovers)
    labels = [label_of(experiment, group) for group in GROUPS]
    for start in range(0, len(members), CHUNK):
        part = slice(start, start + CHUNK)
        rows = list(zip(members[part], units[part].tolist(), test[part].tolist(), strict=True))
        with work.commit(fraction=start / len(members)):
            insert_rows(
                Member,
                ("experiment_id", "sku", "unit", "test"),
                [(experiment.pk, each.sku, *place) for each, *place in rows],
            )
            add_entries(first, [(each.sku, None, labels[arm]) for each, _, arm in rows])
            add_entries(second, [(each.sku, each.approval if arm else None, labels[arm]) for each, _, arm in rows])
    for start in range(0, len(settled), CHUNK):
        with work.commit():
            for release in (first, second):
                add_entries(release, [(each.sku, each.ours, "") for each in settled[start : start + CHUNK]])
    refresh_statistics(Entry)
