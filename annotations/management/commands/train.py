import json
import os
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from annotations.feeds.options import add_reading_arguments
from annotations.management.product_files import ProductFileCommand
from rewriter import Product
from rewriter.settings import KINDS, SHUFFLES, STEPS, TrainSettings
from rewriter.training import Progress, train

DEFAULTS = TrainSettings()


class Command(ProductFileCommand):
    help = "Train a generator on files of products. After an interruption, the same command goes on where it was."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", type=Path, nargs="+", metavar="FILE")
        add("--out", type=Path, required=True, metavar="DIR", help="the model's folder")
        add("--minutes", type=float, default=DEFAULTS.minutes, help="the time allowed (default: %(default)s)")
        self.add_kind(parser)
        add("--pretrain", action="store_true", help="headlines: first learn the language of the ads' own text")
        add("--seed", type=int, default=DEFAULTS.seed)
        add = parser.add_argument_group("the paper's experiments").add_argument
        add("--backbone", choices=[name for names in KINDS.values() for name in names], default="")
        add("--pretrained", metavar="NAME_OR_DIR", help="a transformers model to start from (default: the backbone's)")
        add("--shuffle", choices=SHUFFLES, default=DEFAULTS.shuffle)
        add("--steps", choices=STEPS, nargs="+", default=DEFAULTS.steps, help="the steps to take (default: all)")
        add("--category", default="", help="take the last step on this category alone")
        add("--examples", type=int, metavar="N", help="stop after N examples, if the time lasts")
        add("--no-primer", dest="primer", action="store_false", help="a pointer model for --recover alone")
        add("--alphas", type=float, nargs="+", default=DEFAULTS.alphas, help="Eq. 1's weights (default: 1 0.5)")
        add_reading_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        kinds = {self.kind_of(path, options) for path in options["files"]}
        if len(kinds) > 1:
            raise CommandError("Some files read as products and some as search ads: say which they are with --kind.")
        settings = TrainSettings(
            **{name: options[name] for name in ("minutes", "pretrained", "seed", "backbone", "shuffle", "category")},
            kind=kinds.pop(),
            pretrain=options["pretrain"],
            steps=tuple(options["steps"]),
            examples=options["examples"],
            primer=options["primer"],
            alphas=tuple(options["alphas"]),
        )

        def corpus() -> Iterator[Product]:
            return (product.for_generator() for path in options["files"] for product in self.read(path, options))

        for path in options["files"]:  # A wrong name among them should not wait for the model to load.
            next(self.read(path, options))
        leads = os.environ.get("RANK", "0") == "0"  # Under torchrun, one process speaks for all.
        bar: tqdm | None = None

        def show(progress: Progress) -> None:
            nonlocal bar
            if bar is None:
                bar = tqdm(total=1, bar_format="{percentage:3.0f}% {elapsed} {desc}", mininterval=1)
            loss = "" if progress.loss is None else f": step {progress.step}, loss {progress.loss:.3f}"
            bar.set_description_str(progress.stage + loss, refresh=False)
            bar.update(progress.fraction - bar.n)

        try:
            card = train(corpus, options["out"], settings, show if leads else None)
        finally:
            if bar is not None:
                bar.close()
        if leads:
            self.stdout.write(json.dumps(card, indent=2))
