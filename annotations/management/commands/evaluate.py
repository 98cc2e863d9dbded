import json
from argparse import ArgumentParser
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from annotations.feeds.options import add_reading_arguments
from annotations.management.product_files import ProductFileCommand
from rewriter import load
from rewriter.evaluation import evaluate
from rewriter.headlines.evaluation import described, evaluate_headlines


class Command(ProductFileCommand):
    help = "Give a generator's offline figures on a file of products: the paper's accuracies and what it changes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="its columns chunk_shuffled and multi_shuffled are used if there")
        parser.add_argument("--generator", required=True, metavar="rules|complete|DIR")
        parser.add_argument("--seed", type=int, default=0, help="for the shuffles, where the file has none")
        parser.add_argument("--json", action="store_true")
        self.add_kind(parser)
        add_reading_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        kind = options["kind"] = self.kind_of(options["file"], options)
        products = (product.for_generator() for product in self.read(options["file"], options))
        first = next(products)  # A fault in the file should not wait for the model to load.
        generator = load(options["generator"], kind=kind)
        if kind == "headline":
            result = evaluate_headlines(generator, chain([first], products))
            self.stdout.write(json.dumps(result) if options["json"] else described(result))
            return
        result = evaluate(generator, tqdm(chain([first], products), unit=" titles", disable=None), seed=options["seed"])
        if options["json"]:
            self.stdout.write(json.dumps(result))
            return
        early = result["type_early"]
        lines = {
            "Titles": f"{result['titles']:,}",
            "Acc_u (unchanged)": f"{result['acc_u']:.2f}%",
            "Acc_c (chunks shuffled)": f"{result['acc_c']:.2f}%",
            "Acc_m (multi-level)": f"{result['acc_m']:.2f}%",
            "Changed by a rewrite": f"{result['changed']:.2f}%",
            "With the same words": f"{result['same_words']:.2f}%",
            "Type by character 35": f"{early['original']:.2f}% before, {early['generated']:.2f}% after"
            if early["titles"]
            else "(no title holds its category's noun)",
            "Signature": result["signature"],
        }
        for name, value in lines.items():
            self.stdout.write(f"{name:<24} {value}")
