"""A release as files. Each is written against the newest upload, so it never ships an old price or a stale title."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery, Value
from django.http import FileResponse, Http404
from django.utils.text import slugify

from annotations import exports
from annotations.bulk import in_chunks
from annotations.catalogue.models import Batch, Product, TextKind
from annotations.downloads import CONTENT_TYPES, PRIVATE, file_name
from annotations.errors import Refusal
from annotations.feeds.options import ReadOptions
from annotations.feeds.writing import ads_editor, supplemental
from annotations.feeds.writing.edits import Edit, Target
from annotations.feeds.writing.own_file import WRITABLE, write_own_file
from annotations.publishing.ids import current_id_map, lacks_ids
from annotations.publishing.models import Decision, DecisionQuerySet, Release
from annotations.publishing.platforms import format_of, newest_batch, platform_of
from annotations.storage import on_disk
from rewriter.words import TITLE_LIMIT

_CHUNK = 2000


def _titles(release: Release) -> DecisionQuerySet:
    """In a query on products: the product's title in the release, unless it is stale."""
    return Decision.objects.filter(entries__release=release, entries__sku=OuterRef("sku")).fresh()


def _label(release: Release) -> Subquery | Value:
    if release.label_slot is None:
        return Value("")
    return Subquery(release.entries.filter(sku=OuterRef("sku")).values("label"))


def served(release: Release, batch: Batch) -> QuerySet[Product]:
    return batch.products.filter(Exists(_titles(release)))


def _own_file(release: Release, batch: Batch, out: IO[bytes], *, plain: bool = False) -> None:
    """A title of ours that came back in the upload, and is not in this release, becomes the merchant's own again."""
    title = Subquery(_titles(release).values("text"))
    original = Subquery(Decision.objects.filter(catalogue=release.catalogue_id).came_back().values("original"))
    rows = batch.products.order_by("line", "pk").values_list("line", "sku", title, original, _label(release))
    edits = (
        Edit(line, sku, new or old or "", label or "", generated=bool(new))
        for line, sku, new, old, label in rows.iterator(_CHUNK)
        if new or old or label
    )
    platform = platform_of(batch)
    structured = platform == "Merchant Center" and not plain and release.title_count > 0
    with on_disk(batch.file) as path:
        write_own_file(path, ReadOptions(**batch.choices), edits, Target(platform, structured, release.label_slot), out)


def _items(release: Release, batch: Batch) -> Iterator[supplemental.Item]:
    rows = batch.products.order_by("pk").values_list("sku", Subquery(_titles(release).values("text")), _label(release))
    items = (
        (sku, title if title and len(title) <= TITLE_LIMIT else "", label or "")
        for sku, title, label in rows.iterator(_CHUNK)
    )
    items = (item for item in items if item[1] or item[2])
    if not (id_map := current_id_map(release.catalogue)):
        yield from items
        return
    for chunk in in_chunks(items, _CHUNK):
        some = {item[0]: item for item in chunk}
        for sku, key, suffix in id_map.ids.filter(sku__in=some).order_by("pk").values_list("sku", "value", "suffix"):
            _, title, label = some[sku]
            yield key, title + suffix if title and len(title + suffix) <= TITLE_LIMIT else title, label


def _tsv(release: Release, batch: Batch, out: IO[bytes]) -> None:
    _write(supplemental.as_tsv(_items(release, batch), release.label_slot), out)


def _xml(release: Release, batch: Batch, out: IO[bytes]) -> None:
    items = _items(release, batch)
    _write(supplemental.as_xml(items, release.label_slot, name=release.name, link=settings.BASE_URL), out)


def _ads(release: Release, batch: Batch, out: IO[bytes]) -> None:
    approved = (Subquery(_titles(release).values(name)) for name in ("text", "further"))
    rows = (
        served(release, batch).order_by("pk").values_list("title", "description", "category", "attributes", *approved)
    )
    mapping = batch.mapping

    def ad(
        title: str, description: str, ad_group: str, cells: dict[str, str], text: str, further: list
    ) -> ads_editor.Ad:
        # An empty first column is read from the next one, which stays among the attributes.
        read = {"title": title, "description": description, "category": ad_group}
        own = {
            mapping[name]: value for name, value in read.items() if name == "category" or value not in cells.values()
        }
        return ads_editor.Ad(own | cells, title, description, [text, *further])

    _write(
        ads_editor.as_csv((ad(*row) for row in rows.iterator(_CHUNK)), [*mapping.values(), *batch.attribute_names]), out
    )


def _record(release: Release, batch: Batch, out: IO[bytes]) -> None:
    """For people, and the one file that later uploads do not change."""
    columns = {
        "id": F("sku"),
        "original": F("decision__original"),
        "title": F("decision__text"),
        "further_headlines": F("decision__further"),
        "label": F("label"),
        "generator": F("decision__ruling__generator"),
        "basis": F("decision__ruling__basis"),
        "approved_by": F("decision__ruling__created_by__name"),
        "approved_at": F("decision__ruling__created_at"),
    }
    entries = release.entries.order_by("pk").values_list(*columns.values()).iterator(_CHUNK)
    rows = (
        (*row[:3], "\n".join(row[3] or ()), *row[4:-1], row[-1] and row[-1].isoformat(timespec="seconds"))
        for row in entries
    )
    table = exports.Table(list(columns), in_chunks(rows, _CHUNK))
    out.writelines(exports.as_csv(table))


def _write(pieces: Iterable[str], out: IO[bytes]) -> None:
    out.writelines(map(str.encode, pieces))


@dataclass(frozen=True)
class Format:
    label: str
    write: Callable[[Release, Batch, IO[bytes]], Any]


FILES = {
    "supplemental.tsv": Format("Supplemental feed, TSV", _tsv),
    "supplemental.xml": Format("Supplemental feed, XML", _xml),
    "own-file": Format("Your own file", _own_file),
    "own-file-plain": Format("Your own file, titles in the title column", lambda *given: _own_file(*given, plain=True)),
    "ads-editor.csv": Format("CSV for Google Ads Editor", _ads),
    "record.csv": Format("Record of approvals", _record),
}


def obstacle(name: str, batch: Batch) -> str:
    """Why this catalogue cannot have this file, or nothing if it can."""
    if name == "record.csv":
        return ""
    if (name == "ads-editor.csv") != (batch.catalogue.kind == TextKind.HEADLINE):
        return f"That file is not for {TextKind(batch.catalogue.kind).label.lower()}."
    if name.startswith("supplemental") and lacks_ids(batch):
        return (
            "Merchant Center does not know these products by the ids in your file, so a supplemental feed would match "
            "nothing. Upload the platform's feed or an id mapping first."
        )
    if name.startswith("own-file") and format_of(batch) not in WRITABLE:
        return f"{format_of(batch).upper()} files cannot be written back. Upload the products as CSV, XLSX or XML."
    if name == "own-file-plain" and platform_of(batch) != "Merchant Center":
        return "Your own file has its titles in the title column already."
    return ""


def available(batch: Batch) -> dict[str, str]:
    return {name: each.label for name, each in FILES.items() if not obstacle(name, batch)}


def download(*, release: Release, name: str) -> FileResponse:
    """The file is whole before it is sent, so a platform can never take half a feed for all of it."""
    if name not in FILES:
        raise Http404(f"A release has no such file. It has: {', '.join(FILES)}.")
    batch = newest_batch(release.catalogue)
    if reason := obstacle(name, batch) if release.ready else f"{release} is not finished.":
        raise Refusal(reason)
    out = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        FILES[name].write(release, batch, out)
    except BaseException:
        out.close()
        raise
    out.seek(0)
    ending = PurePosixPath(name).suffix[1:] or format_of(batch)
    content_type = CONTENT_TYPES[ending]
    if name.startswith("own-file"):  # which keeps its own encoding
        name, content_type = (
            f"{slugify(batch.name.partition('.')[0])[:60] or 'products'}.{ending}",
            content_type.partition(";")[0],
        )
    saved_as = file_name(release.name, name)
    return FileResponse(out, as_attachment=True, filename=saved_as, content_type=content_type, headers=PRIVATE)
