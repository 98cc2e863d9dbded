"""How fast files become products, and how fast a million products are paged and searched.

An import is timed from handing the file to `import_file` until its batch is ready, with the job run in this process on
a scratch PostgreSQL database (SQLite where there is none; `database` says which). No image is fetched. Titles are those
of titles/train.csv, repeated under new ids past its end; without a data folder they are made up. The wide feed adds 25
columns and about 900 characters of HTML to each. The million rows come first, so the peak memory is theirs, Django
included. Pages are whole requests through Django's test client, the slowest of several kinds, each a median of three.
"""

import csv
import json
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import xlsxwriter

from benchmarks.harness import django_in_process, finish_jobs

Row = dict[str, str]

_FEATURE = '<li style="margin:0"><strong>Made to last:</strong> stitched, tested &amp; packed by hand in 2 days</li>'


def narrow_rows(data: Path | None) -> Iterator[Row]:
    for round_ in count():
        if data:
            with (data / "titles/train.csv").open(newline="", encoding="utf-8") as file:
                yield from (row | {"id": f"{row['id']}-{round_}"} for row in csv.DictReader(file))
        else:
            title = f"Harbour Stoneware Mug {round_} Blue Glazed Large Handle Dishwasher Safe"
            yield {"id": f"p{round_}", "title": title, "brand": "Harbour", "category": "Kitchen > Mugs", "source": "x"}


def wide_rows(data: Path | None) -> Iterator[Row]:
    for number, row in enumerate(narrow_rows(data)):
        yield row | {
            "description": f"<div><h2>{escape(row['title'])}</h2>\n<ul>{_FEATURE * 8}</ul></div>",
            "link": f"https://shop.example/products/{row['id']}",
            "image_link": f"https://shop.example/images/{row['id']}.jpg",
            "item_group_id": f"g{number // 4}",
            "gtin": f"{number:013}",
            **{f"detail_{column}": f"value {number % (column + 7)}" for column in range(20)},
        }


def write(path: Path, rows: Iterator[Row]) -> Path:
    if path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path, {"constant_memory": True, "strings_to_formulas": False}) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                if number == 0:
                    sheet.write_row(0, 0, row)
                sheet.write_row(number + 1, 0, row.values())
        return path
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".xml":
            file.write('<rss xmlns:g="http://base.google.com/ns/1.0"><channel>\n')
            for row in rows:
                fields = "".join(f"<g:{name}>{escape(_printable(text))}</g:{name}>" for name, text in row.items())
                file.write(f"<item>{fields}</item>\n")
            file.write("</channel></rss>")
        elif path.suffix == ".jsonl":
            file.writelines(f"{json.dumps(row)}\n" for row in rows)
        else:
            csv.writer(file).writerows([(first := next(rows)).keys(), first.values()])
            csv.writer(file).writerows(row.values() for row in rows)
    return path


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(filter(str.isprintable, text))


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return round(time.perf_counter() - began, 3)


def run(data: Path | None) -> dict[str, Any]:
    with django_in_process(), tempfile.TemporaryDirectory() as folder:
        from django.core.files import File
        from django.db import connection

        from annotations.accounts.people import add_person
        from annotations.catalogue.models import Batch
        from annotations.catalogue.previews import read_preview
        from annotations.catalogue.uploads import import_file

        admin = add_person(name="admin", role="admin")

        def import_seconds(name: str, rows: Iterator[Row], size: int, catalogue: str = "") -> float:
            path = write(Path(folder, name), islice(rows, size))
            with path.open("rb") as file:
                took = seconds(lambda: import_file(user=admin, file=File(file), catalogue_name=catalogue or name))
            took += seconds(finish_jobs)
            path.unlink()
            batch = Batch.objects.latest("pk")
            if not batch.ready or batch.products.count() != size:
                raise RuntimeError(f"{name} was not imported whole: {batch.job and batch.job.error}")
            return round(took, 2)

        import_seconds("warm.csv", narrow_rows(data), 10)
        result: dict[str, Any] = {"database": connection.vendor}
        result["narrow_1m_s"] = import_seconds("million.csv", narrow_rows(data), 1_000_000)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        result["narrow_1m_peak_mb"] = round(peak / (2**20 if sys.platform == "darwin" else 2**10))

        million = Batch.objects.latest("pk")
        result["preview_1m_s"] = seconds(lambda: read_preview(million))
        from benchmarks.raters import signed_in_client

        client = signed_in_client(admin)

        def page_ms(**query: Any) -> int:
            def load() -> None:
                if (status := client.get(million.get_absolute_url(), query).status_code) != 200:
                    raise RuntimeError(f"The batch page answered {status}")

            return round(1000 * statistics.median(seconds(load) for _ in range(3)))

        last = million.products.latest("pk")
        result["page_1m_ms"] = max(page_ms(), page_ms(after=last.pk - 500_000), page_ms(before=last.pk))
        searches = ("blue", last.sku, "stainless steel zebra", "nothingholdsthis")
        result["search_1m_ms"] = max(page_ms(q=text) for text in searches)

        result["narrow_100k_s"] = import_seconds("narrow.csv", narrow_rows(data), 100_000)
        newer = islice(narrow_rows(data), 1_000, None)
        result["narrow_100k_with_changes_s"] = import_seconds("newer.csv", newer, 100_000, catalogue="narrow.csv")
        result["wide_100k_s"] = import_seconds("wide.csv", wide_rows(data), 100_000)
        for kind in ("xlsx", "xml", "jsonl"):
            result[f"{kind}_100k_s"] = import_seconds(f"narrow.{kind}", narrow_rows(data), 100_000)
        return result
