"""Where a catalogue's newest file came from, and what follows for publishing it."""

import re

from annotations.catalogue.models import Batch, Catalogue
from annotations.errors import Refusal
from annotations.feeds.writing.edits import LABEL_PREFIX, LABEL_SLOTS, label_slot_of

SHOPS = ("Shopify", "WooCommerce")

_FORMAT = re.compile(r"(?:([^,]+) )?([A-Z]+)(?:,|$)")  # as in "Merchant Center TSV, utf-8"


def platform_of(batch: Batch) -> str:
    """Shopify, WooCommerce, Meta, Merchant Center, or nothing for a plain table."""
    found = _FORMAT.match(batch.format)
    return (found and found[1]) or ""


def format_of(batch: Batch) -> str:
    found = _FORMAT.match(batch.format)
    return found[2].lower() if found else ""


def newest_batch(catalogue: Catalogue) -> Batch:
    if not (batch := catalogue.newest_batch()):
        raise Refusal(f"{catalogue} has no imported products yet.")
    return batch


def free_label_slots(batch: Batch) -> list[int]:
    """The custom labels that the merchant does not use. An earlier experiment's marks may be written over."""
    columns = {name: slot for name in batch.attribute_names if (slot := label_slot_of(name)) is not None}
    used = set()
    for name, slot in columns.items():
        filled = batch.products.filter(attributes__has_key=name)
        if filled.exclude(**{f"attributes__{name}__startswith": LABEL_PREFIX}).exists():
            used.add(slot)
    return [slot for slot in LABEL_SLOTS if slot not in used]
