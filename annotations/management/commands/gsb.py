import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotations.feeds.options import ReadOptions, add_reading_arguments
from annotations.management.base import FileCommand
from annotations.reports.printout import file_figures, file_text
from annotations.reports.votefile import read_votes


class Command(FileCommand):
    help = "Print the report's statistics for a file of votes with the columns item, rater and label."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="VOTES", help="a CSV, TSV, spreadsheet, JSON or JSONL file")
        parser.add_argument("--json", action="store_true", help="print every figure as JSON")
        parser.add_argument("--by", default="", metavar="COLUMN", help="break GSB down by this column")
        parser.add_argument(
            "--sequential",
            action="store_true",
            help="votes are still coming in, or were stopped on seeing the result: judge by the confidence sequence",
        )
        add_reading_arguments(parser, taxonomy=False)

    def handle(self, **options: Any) -> None:
        reading = ReadOptions.from_arguments(options)
        votes = read_votes(options["file"], options=reading, by=options["by"], sequential=options["sequential"])
        for warning in votes.warnings:
            self.stderr.write(f"Warning: {warning}")
        self.stdout.write(json.dumps(file_figures(votes), indent=2) if options["json"] else file_text(votes))
