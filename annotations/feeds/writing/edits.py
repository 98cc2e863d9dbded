"""What is to change in a merchant's file, and in which cells of a table."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotations.feeds.errors import FeedError, quote
from annotations.feeds.headers import header_key
from annotations.feeds.shops import shopify_columns
from annotations.feeds.tables import Table

LABEL_SLOTS = range(5)
LABEL_PREFIX = "titlelab-"
GENERATED = "trained_algorithmic_media"

_LABEL = re.compile(r"(?:googleshopping|meta)?customlabel([0-4])")
_LABEL_HEADERS = {"Shopify": "Google Shopping / Custom Label {}", "WooCommerce": "Meta: custom_label_{}"}


class Edit(NamedTuple):
    """One product's new title, its label, or both. A title that is not `generated` is the merchant's own again."""

    line: int
    id: str
    title: str = ""
    label: str = ""
    generated: bool = True


@dataclass(frozen=True)
class Target:
    """Who reads the file. With `structured`, generated titles go in structured_title and their title is emptied."""

    platform: str = ""
    structured: bool = False
    label_slot: int | None = None


def label_slot_of(header: str) -> int | None:
    return int(found[1]) if (found := _LABEL.fullmatch(header_key(header))) else None


def may_label(cell: str) -> bool:
    """A merchant may have begun to use the label since the experiment was set up."""
    return not cell.strip() or cell.strip().startswith(LABEL_PREFIX)


def structured_cell(title: str) -> str:
    return '{}:"{}"'.format(GENERATED, title.replace('"', '""'))


def unplaced(edit: Edit) -> FeedError:
    return FeedError(f"The product {quote(edit.id)} cannot be found again in the file, about line {edit.line:,}.")


class RowEditor:
    """Turns edits, given in the order of their lines, into changed cells. `added` holds the columns to append."""

    def __init__(self, table: Table, edits: Iterable[Edit], target: Target) -> None:
        self.width = len(table.headers)
        self.added: dict[int, str] = {}
        self._target = target
        self._edits = iter(edits)
        self._next = next(self._edits, None)
        self._last: Edit | None = None

        keys = [header_key(header) for header in table.headers]
        self.structured = next((at for at, key in enumerate(keys) if key.startswith("structuredtitle")), None)
        self._titles = [at for at in table.matches["title"] if at != self.structured]
        if target.structured and self.structured is None:
            self.structured = self._add("structured_title")
        self._label: int | None = None
        if (slot := target.label_slot) is not None:
            slots = list(map(label_slot_of, table.headers))
            header = _LABEL_HEADERS.get(target.platform, "custom_label_{}").format(slot)
            self._label = slots.index(slot) if slot in slots else self._add(header)
        shopify = shopify_columns(table) if target.platform == "Shopify" else None
        self._handle = shopify["id"][0] if shopify else None

    def _add(self, header: str) -> int:
        self.added[position := self.width + len(self.added)] = header
        return position

    def changes(self, line: int, cells: Sequence[str]) -> dict[int, str]:
        """The new text of this row's cells, by position."""
        if self._next and self._next.line == line:
            edit = self._last = self._next
            self._next = next(self._edits, None)
        elif self._last and self._repeats(self._last, cells):
            edit = self._last._replace(label="")
        else:
            return {}
        cells = [*cells, *[""] * (self.width + len(self.added) - len(cells))]
        changes = self._retitle(edit, cells) if edit.title else {}
        if edit.label and self._label is not None and may_label(cells[self._label]):
            changes[self._label] = edit.label
        return {at: text for at, text in changes.items() if text != cells[at]}

    def finish(self) -> None:
        if self._next:
            raise unplaced(self._next)

    def _repeats(self, edit: Edit, cells: Sequence[str]) -> bool:
        """Some Shopify files give a product's title again on its variants' rows."""
        if self._handle is None or max(self._handle, self._titles[0]) >= len(cells):
            return False
        return cells[self._handle].strip() == edit.id and bool(cells[self._titles[0]].strip())

    def _retitle(self, edit: Edit, cells: Sequence[str]) -> dict[int, str]:
        read_from = next((at for at in self._titles if cells[at].strip()), next(iter(self._titles), None))
        if self.structured is not None:
            if read_from is None:
                return {self.structured: structured_cell(edit.title)}
            if edit.generated and self._target.structured:
                return {read_from: "", self.structured: structured_cell(edit.title)}
            if not cells[read_from].strip():
                return {read_from: edit.title, self.structured: ""}
        assert read_from is not None
        # WooCommerce's exporter puts an apostrophe before such text, and its importer takes it off.
        guarded = self._target.platform == "WooCommerce" and edit.title[0] in "=+-@"
        return {read_from: "'" + edit.title if guarded else edit.title}
