import csv
import re
from argparse import ArgumentParser
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from annotations.feeds.options import add_reading_arguments
from annotations.management.product_files import ProductFileCommand
from rewriter import Rewrite, load
from rewriter.headlines.generator import HeadlineGenerator

# Other programs read this file too, so only what a spreadsheet would run is guarded: "+1.5 Reading Glasses" is not.
FORMULA = re.compile(r"[=@]|[+-].*[(|!=]|[+-]\$?[A-Za-z]{1,3}\$?\d+$")


class Command(ProductFileCommand):
    help = "Rewrite the titles of a file of products into a CSV of id, title and generated."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path)
        add("--generator", required=True, metavar="rules|complete|DIR")
        add("--out", type=Path, required=True, metavar="OUT.csv")
        add("--recover", action="store_true", help="the model's likeliest order of the tokens, with no priorities")
        add("--reasons", action="store_true", help="add the columns confidence and reason")
        add("--headlines", type=int, default=1, metavar="N", help="up to N an ad: adds generated_2 and so on")
        self.add_kind(parser)
        add_reading_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        out: Path = options["out"]
        if out.resolve() == options["file"].resolve():
            raise CommandError("--out names the file being read, whose other columns would be lost.")
        if options["recover"] and options["reasons"]:
            raise CommandError("--recover has no reasons to give.")
        if out.is_dir() or not out.parent.is_dir():
            raise CommandError(f"--out must name a file in a folder that exists, which {out} is not.")
        kind = options["kind"] = self.kind_of(options["file"], options)
        more = options["headlines"] - 1
        if options["recover"] if kind == "headline" else more:
            raise CommandError("--recover is for product titles, and --headlines for search ads.")
        products = self.read(options["file"], options)
        window = list(islice(products, 1))
        generator = load(options["generator"], kind=kind)
        if isinstance(generator, HeadlineGenerator):
            generator = generator.giving(options["headlines"])
        size = 2048 if generator.device == "cpu" else 65536
        total = changed = 0
        partial = out.with_name(out.name + ".partial")  # A run that fails leaves an earlier result as it was.
        try:
            with partial.open("w", encoding="utf-8", newline="") as file, tqdm(unit=" titles", disable=None) as bar:
                writer = csv.writer(file)
                others = [f"generated_{number + 2}" for number in range(more)]
                writer.writerow(["id", "title", "generated", *others, *["confidence", "reason"] * options["reasons"]])
                while window := window + list(islice(products, size)):
                    answers: list[list[Any]]
                    if options["recover"]:
                        answers = [[text] for text in generator.recover([product.title for product in window])]
                    else:
                        rewrites = generator.rewrite([product.for_generator() for product in window])
                        answers = [cells_of(new, more, reasons=options["reasons"]) for new in rewrites]
                    for product, (text, *rest) in zip(window, answers, strict=True):
                        writer.writerow([*map(as_text, (product.id, product.title, text)), *rest])
                        changed += text != product.title
                    total += len(window)
                    bar.update(len(window))
                    window = []
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
        self.stdout.write(f"Changed {changed:,} of {total:,} {kind}s, in {out}.")


def cells_of(new: Rewrite, more: int, *, reasons: bool) -> list[Any]:
    others = [*map(as_text, new.runners_up), *[""] * more][:more]
    return [new.text, *others, *[new.confidence, new.reason] * reasons]


def as_text(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell
