import json
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotations.experiments.groups import coverage_in_words, match_report, read_groups
from annotations.experiments.printout import as_text, title_of
from annotations.experiments.table5 import table5
from annotations.feeds.ad_reports import read_ad_report
from annotations.feeds.errors import FeedError
from annotations.feeds.options import ReadOptions, add_reading_arguments
from annotations.management.base import FileCommand


class Command(FileCommand):
    help = "Print what new titles did to CPB, CPC and CTR, from the groups and two Google Ads product reports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("groups", type=Path, metavar="GROUPS", help="id, group (control or test), optionally unit")
        parser.add_argument("before", type=Path, metavar="BEFORE", help="the report of the period with original titles")
        parser.add_argument("after", type=Path, metavar="AFTER", help="the report of the period with new titles")
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        add_reading_arguments(parser, taxonomy=False)

    def handle(self, **options: Any) -> None:
        reading, periods = ReadOptions.from_arguments(options), []
        with _naming(options["groups"]):
            groups = read_groups(options["groups"])
        for path in (options["before"], options["after"]):
            with _naming(path):
                periods.append(match_report(read_ad_report(path, reading), groups.ids.items()))
            self.stderr.write(f"{path.name}: {coverage_in_words(periods[-1].coverage)}")
        results = table5(*periods, units=groups.units, test=groups.test)
        for note in results["notes"]:
            self.stderr.write(f"Warning: {note}")
        if options["json"] and results["cpb_from"]:
            self.stderr.write(f"cpb is {title_of('cpb', results)}.")
        self.stdout.write(json.dumps(results["table"], indent=2) if options["json"] else as_text(results))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FeedError as error:
        raise FeedError(f"{path.name}: {error}") from error
