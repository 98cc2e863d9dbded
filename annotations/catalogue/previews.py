"""What a waiting upload would import, and the choices that earlier uploads have taught."""

from dataclasses import asdict
from typing import Any

from annotations.catalogue.files import open_batch, open_batch_images
from annotations.catalogue.models import Batch
from annotations.feeds.errors import ChoiceError, MissingColumnError, Problem
from annotations.feeds.sources import Source
from annotations.feeds.summary import summarise
from annotations.storage import on_disk

SECONDS = 0.4
UNSEEN_SECONDS = 0.02  # enough to refuse a wrong file, when nobody will look at the counts
_PROBLEMS_SHOWN = 10
_EARLIER_BATCHES = 200


def read_preview(batch: Batch, seconds: float = SECONDS) -> dict[str, Any]:
    """A Summary with the headers, sheets and first problems; or, where other choices may help, with an `error`."""
    problems: list[Problem] = []
    seen: dict[str, Any] = {"headers": [], "sheets": [], "sheet": "", "mapping": {}}
    try:
        with open_batch(batch) as feed, open_batch_images(batch) as archive:
            table = feed.table
            seen = {"headers": table.headers, "sheets": table.sheets, "sheet": table.sheet, "mapping": feed.mapping}
            summary = summarise(feed, on_problem=problems.append, seconds=seconds)
            for product in summary.first:
                product.image = product.image or archive.named_after(product.id)
                product.description, product.attributes = product.description[:300], {}
    except MissingColumnError as error:
        return {name: getattr(error, name) for name in seen} | {"error": str(error)}
    except ChoiceError as error:
        return seen | {"error": str(error)}
    return seen | asdict(summary) | {"problems": [problem._asdict() for problem in problems[:_PROBLEMS_SHOWN]]}


def read_first_time(batch: Batch, seconds: float) -> None:
    """Set the preview. Without choices of its own: the catalogue's last if they fit, else none, else another's."""
    if batch.choices:
        batch.preview = read_preview(batch, seconds)
        return
    earlier = Batch.objects.filter(ready=True).exclude(choices={}).order_by("-pk")
    own = batch.catalogue.newest_batch()
    if own and own.choices and _try(batch, own.choices, seconds):
        return
    if _try(batch, {}, seconds):
        return
    plain = batch.preview
    for choices in earlier.values_list("choices", flat=True)[:_EARLIER_BATCHES]:
        columns = set(choices.get("mapping", {}).values()) - {""}
        if columns and columns <= set(plain["headers"]):
            if _try(batch, {"mapping": choices["mapping"]}, seconds):
                return
            break
    batch.choices, batch.preview = {}, plain


def _try(batch: Batch, choices: dict[str, Any], seconds: float) -> bool:
    batch.choices = dict(choices)
    if "encoding" in choices:
        with on_disk(batch.file) as path, Source(path) as source:
            if source.is_workbook or source.encoding().startswith("utf"):  # Unicode shows itself; a code page does not
                del batch.choices["encoding"]
    batch.preview = read_preview(batch, seconds)
    return "error" not in batch.preview
