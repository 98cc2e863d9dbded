"""Which of the ad platform's ids belong to which product, for a file whose own ids the platform does not know."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from django.core.files import File
from django.db import transaction

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.bulk import in_chunks, insert_rows, refresh_statistics
from annotations.catalogue.models import Batch, Catalogue
from annotations.errors import Refusal
from annotations.feeds.errors import FeedError, MissingColumnError, listing
from annotations.feeds.headers import header_key
from annotations.feeds.tables import open_table
from annotations.publishing.models import IdMap, PlatformId
from annotations.publishing.platforms import SHOPS, newest_batch, platform_of
from rewriter.cleaning import clean_title

COLUMNS = {
    "platform_id": ("platform id", "merchant center id", "google id", "offer id", "item id", "content id", "id"),
    "shop_id": ("shop id", "handle", "url handle", "shopify handle", "woocommerce id", "product id"),
    "id": ("id",),
    "sku": ("sku", "variant sku", "mpn"),
    "gtin": ("gtin", "barcode", "ean", "upc"),
    "link": ("link", "url", "product url"),
    "group": ("item group id",),
    "title": ("title", "product title", "name"),
}

_CODE_COLUMN = re.compile(r"(?:variant)?(?:sku|barcodes?)|gtin\w*|mpn")
_HANDLE = re.compile(r"/products/([^/?#]+)")
_POST_ID = re.compile(r"_(\d+)$")  # WooCommerce's feed plugins write gla_741 and the like
_VARIANT = re.compile(r" [-–/|] .*")
_AMBIGUOUS = ""


def has_own_ids(batch: Batch) -> bool:
    """Whether the ad platform knows these products by the ids in the file."""
    return platform_of(batch) not in SHOPS and bool(batch.mapping.get("id"))


def current_id_map(catalogue: Catalogue) -> IdMap | None:
    return catalogue.id_maps.filter(ready=True).order_by("pk").last()


def lacks_ids(batch: Batch) -> bool:
    return not has_own_ids(batch) and not current_id_map(batch.catalogue)


def upload_ids(*, catalogue: Catalogue, file: File, user: User) -> IdMap:
    """From the platform's own feed, or a table of `shop_id` and `platform_id`. It replaces the last such upload."""
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "ids")).open("wb") as copy:
            copy.writelines(file.chunks())
        finder = _Finder(newest_batch(catalogue))
        found = {row["platform_id"]: finder.find(row) for row in _rows(path)}
    unmatched = list(islice((key for key, match in found.items() if not match), 10))
    matches = Counter(match[0] for match in found.values() if match)
    if not matches:
        ours = listing(list(islice(finder.titles, 3)))
        raise Refusal(
            f"No row matches a product of {catalogue}. "
            f"The file has ids such as {listing(unmatched[:3]) or 'none'}, and the catalogue {ours}."
        )
    id_map = IdMap.objects.create(
        catalogue=catalogue,
        name=Path(file.name or "ids").name[:255],
        rows=len(found),
        matches=matches,
        unmatched=unmatched,
    )
    rows = ((id_map.pk, key, *match[1:]) for key, match in found.items() if match)
    for some in in_chunks(rows, 10_000):
        with transaction.atomic():
            insert_rows(PlatformId, ("id_map_id", "value", "sku", "suffix"), some)
    refresh_statistics(PlatformId)
    id_map.ready = True
    id_map.save(update_fields=["ready"])
    catalogue.id_maps.filter(pk__lt=id_map.pk).delete()
    audit(user, f"Uploaded the ad platform's ids for {catalogue}")
    return id_map


def forget_ids(*, catalogue: Catalogue, user: User) -> None:
    catalogue.id_maps.all().delete()
    audit(user, f"Removed the ad platform's ids for {catalogue}")


def _rows(path: Path) -> Iterator[Mapping[str, str]]:
    try:
        with open_table(path, COLUMNS, required=["platform_id"]) as table:
            # Beside a column of the platform's ids, a plain `id` is the shop's.
            shops = "shop_id" not in table.index and table.index.get("id", -1) not in (-1, table.index["platform_id"])
            for _, row in table.records():
                if row["platform_id"]:
                    yield row | {"shop_id": row["id"]} if shops else row
            table.refuse_problems()
    except MissingColumnError as error:
        raise FeedError(
            "This is neither the platform's feed, which has a column id, nor a mapping with the columns shop_id and "
            f"platform_id. Its columns are {listing(error.headers)}."
        ) from None


class _Finder:
    """A batch's products by all that a platform's feed may call them. A name that two products share finds none."""

    def __init__(self, batch: Batch) -> None:
        self.titles: dict[str, str] = {}
        self._woocommerce = platform_of(batch) == "WooCommerce"
        self._by: dict[str, dict[str, str]] = {"id": {}, "code": {}, "title": {}}
        codes = [name for name in batch.attribute_names if _CODE_COLUMN.fullmatch(header_key(name))]
        for sku, title, attributes in batch.products.values_list("sku", "title", "attributes").iterator():
            self.titles[sku] = title
            names = [("id", sku), ("title", title)]
            names += [("code", code) for name in codes for code in attributes.get(name, "").split(", ") if code]
            for kind, name in names:
                if self._by[kind].setdefault(name.casefold(), sku) != sku:
                    self._by[kind][name.casefold()] = _AMBIGUOUS

    def find(self, row: Mapping[str, str]) -> tuple[str, str, str] | None:
        """What the row was matched on, its product, and what its title adds to the product's."""
        title = clean_title(row["title"])
        for way, kind, name in self._clues(row, title):
            sku = name if kind == "id" and name in self.titles else self._by[kind].get(name.casefold())
            if sku:
                rest = title.removeprefix(self.titles[sku])
                return way, sku, rest if rest != title and _VARIANT.fullmatch(rest) else ""
        return None

    def _clues(self, row: Mapping[str, str], title: str) -> Iterator[tuple[str, str, str]]:
        key = row["platform_id"]
        yield from (("the mapping", kind, row["shop_id"]) for kind in ("id", "code"))
        if handle := _HANDLE.search(row["link"]):
            yield "link", "id", unquote(handle[1])
        yield "id", "id", key
        yield from (("SKU or barcode", "code", code) for code in (key, row["sku"], row["gtin"]))
        if self._woocommerce and (post := _POST_ID.search(key)):
            yield "id", "id", post[1]
        yield "item group", "id", row["group"]
        yield "title", "title", title
