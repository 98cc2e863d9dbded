"""The default generator's offline figures. It trains two models, which takes 45 minutes.

`default` is trained on train.csv less two sources, so that its accuracy on their rows of recovery.csv is that on shops
it has never seen; the figures for the whole of recovery.csv include those rows, which lowers them a little. Those
shops have few test titles, so each is given alone and both together. `seller5` is trained for five minutes on
seller.csv alone, the case of a shop with only its own titles. Whether people prefer the rewrites cannot be computed:
blind_sheets.py writes and scores the sheets for that.
"""

from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.title_data import model_store, read_titles, trained
from rewriter import Generator, Product, load
from rewriter.evaluation import recovery
from rewriter.folder import read_card
from rewriter.metrics import type_is_early
from rewriter.settings import TrainSettings

UNSEEN = ("abt", "oa-mine")


def run(data: Path | None) -> dict[str, Any]:
    seller, tests = read_titles(data, "seller"), read_titles(data, "recovery")

    def seen() -> list[Product]:
        products = read_titles(data, "train")
        return [replace(product, attributes={}) for product in products if product.attributes["source"] not in UNSEEN]

    with model_store() as store:
        folders = {
            "default": trained(store / "default", seen, TrainSettings(minutes=40)),
            "seller5": trained(store / "seller5", lambda: seller, TrainSettings(minutes=5)),
        }
        cards = {name: read_card(folder) for name, folder in folders.items()}
        generators = {"rules": load("rules")} | {name: load(folder) for name, folder in folders.items()}
    default = generators["default"]
    unseen = {
        " and ".join(shops): [product for product in tests if product.attributes["source"] in shops]
        for shops in (*((shop,) for shop in UNSEEN), UNSEEN)
    }
    return {
        "training": {
            name: {fact: card[fact] for fact in ("titles", "examples", "minutes", "cpu_seconds")}
            for name, card in cards.items()
        },
        "recovery": accuracies(default, tests),
        "recovery_on_unseen_shops": {name: accuracies(default, rows) for name, rows in unseen.items() if rows},
        "seller": {"original": {"type_early": _type_early([product.title for product in seller], seller)}}
        | {name: _on_seller(generator, seller) for name, generator in generators.items()},
    }


def accuracies(generator: Generator, products: list[Product]) -> dict[str, float]:
    sums = recovery(generator, products, Random(0))
    return {"titles": len(products)} | {name: round(100 * value / len(products), 1) for name, value in sums.items()}


def _on_seller(generator: Generator, products: list[Product]) -> dict[str, float]:
    texts = [rewrite.text for rewrite in generator.rewrite(products)]
    withheld = [rewrite.text for rewrite in generator.rewrite([replace(product, category="") for product in products])]
    changed = sum(text != product.title for text, product in zip(texts, products, strict=True))
    return {
        "changed": round(100 * changed / len(products), 1),
        "type_early": _type_early(texts, products),
        "type_early_without_category": _type_early(withheld, products),
    }


def _type_early(texts: list[str], products: list[Product]) -> float:
    answers = [type_is_early(text, product.category) for text, product in zip(texts, products, strict=True)]
    return round(100 * answers.count(True) / (len(answers) - answers.count(None)), 1)
