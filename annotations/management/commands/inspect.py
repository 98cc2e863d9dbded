from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import orjson

from annotations.feeds.errors import Problem
from annotations.feeds.options import ReadOptions, add_reading_arguments
from annotations.feeds.reader import open_feed
from annotations.feeds.summary import Summary, summarise
from annotations.management.base import FileCommand


class Command(FileCommand):
    help = "Show what an upload of a product file would read. Nothing is stored or fetched."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, help="CSV, TSV, XLSX, XLS, ODS, JSON, JSONL or XML; also gzipped or zipped"
        )
        parser.add_argument("--json", action="store_true", help="print one product a line")
        add_reading_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with open_feed(options["file"], ReadOptions.from_arguments(options)) as feed:
            if options["json"]:
                for product in feed.products(self.warn):
                    self.stdout.write(orjson.dumps(product).decode())
            else:
                self.describe(summarise(feed, on_problem=self.warn))

    def warn(self, problem: Problem) -> None:
        self.stderr.write(str(problem), style_func=str)

    def describe(self, summary: Summary) -> None:
        facts = {
            "Format": summary.format,
            "Ads" if summary.kind == "headline" else "Products": f"{summary.products:,}",
            "Distinct titles": f"{summary.titles:,}",
            "Variant groups": f"{summary.groups:,}",
            "With an image": f"{summary.with_image:,}",
            "Folded rows": f"{summary.folded:,}",
            "Skipped rows": f"{summary.skipped:,}",
            **{name: f"<- {column}" if column else "(no column)" for name, column in summary.mapping.items()},
            "Attributes": ", ".join(summary.attributes) or "(none)",
        }
        lines = [f"{name:<16} {value}" for name, value in facts.items()]
        lines += ["", *(f"{product.id}  {product.title}" for product in summary.first)]
        for line in lines:
            self.stdout.write("".join(char if char.isprintable() else " " for char in line))
