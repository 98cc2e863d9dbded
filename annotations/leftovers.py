"""Rows that come by the million outlive their owner for a moment, so that deleting it holds no lock for long.

Nothing reads them but through their owner. The sweeper removes them in short transactions; a backup leaves them out.
"""

import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from django.apps import apps
from django.db import models
from django.db.models import Exists, OuterRef, QuerySet

AT_ONCE = 2000
SWEEP_SECONDS = 3
REST_SECONDS = 0.05  # SQLite's writers poll for the lock, and would never find it free


def SWEPT(collector: Any, field: Any, rows: Any, using: str) -> None:
    """An `on_delete` that leaves the rows to `sweep_leftovers`."""


SWEPT.lazy_sub_objs = True  # type: ignore[attr-defined]  # so that Django does not fetch them first


def owned_by(owner: type[models.Model], related_name: str, *, db_index: bool = False) -> models.ForeignKey:
    """The model needs an index that starts with this key."""
    return models.ForeignKey(owner, SWEPT, related_name=related_name, db_constraint=False, db_index=db_index)


def unchecked_key(to: type[models.Model], related_name: str = "+", *, null: bool = False) -> models.ForeignKey:
    """For rows that come by the million and are deleted only with the rows that they point at."""
    return models.ForeignKey(
        to, models.DO_NOTHING, null=null, related_name=related_name, db_index=False, db_constraint=False
    )


def living(model: type[models.Model]) -> QuerySet:
    """Its rows but for the leftovers, and for those that are deleted with a leftover."""
    rows = model._base_manager.all()
    for key in model._meta.concrete_fields:
        if _on_delete(key) is SWEPT:
            rows = rows.filter(_has_owner(key))
        elif _on_delete(key) is models.CASCADE and _owner_keys(key.related_model):
            rows = rows.filter(Exists(living(key.related_model).filter(pk=OuterRef(key.attname))))  # type: ignore[arg-type]
    return rows


def sweep_leftovers() -> None:
    deadline = time.monotonic() + SWEEP_SECONDS
    for model in apps.get_app_config("annotations").get_models():
        for key in _owner_keys(model):
            for owner in _lost_owners(key):
                # The owner is looked for again, as one that was not yet committed also leaves a gap.
                rows = model._base_manager.filter(~_has_owner(key), **{key.attname: owner}).values_list("pk", flat=True)
                while ids := list(rows[:AT_ONCE]):
                    model._base_manager.filter(pk__in=ids).only("pk").delete()
                    if time.monotonic() > deadline:
                        return
                    time.sleep(REST_SECONDS * (len(ids) == AT_ONCE))


def _lost_owners(key: Any) -> Iterator[int]:
    """The ids that rows bear and no owner has, with one probe of the index for each gap in the owners' ids."""
    owners = [0, *key.related_model._base_manager.order_by("pk").values_list("pk", flat=True), 2**62]
    borne = key.model._base_manager.order_by(key.attname).values_list(key.attname, flat=True)
    above, below = f"{key.attname}__gt", f"{key.attname}__lt"
    for low, high in pairwise(owners):
        while low + 1 < high and (low := borne.filter(**{above: low, below: high}).first() or high) < high:
            yield low


def _owner_keys(model: Any) -> list[Any]:
    return [key for key in model._meta.concrete_fields if _on_delete(key) is SWEPT]


def _on_delete(field: models.Field) -> object:
    return getattr(field.remote_field, "on_delete", None)


def _has_owner(key: Any) -> Exists:
    return Exists(key.related_model._base_manager.filter(pk=OuterRef(key.attname)))
