"""Writes a blind sheet that compares two sources of titles, and scores it once it is filled in.

    python -m benchmarks.blind_sheets write DATA CANDIDATE BASELINE SHEET.csv KEY.json
    python -m benchmarks.blind_sheets score SHEET.csv KEY.json

A source is "original", "rules" or a model's folder. The sheet holds the differing pairs among random titles of
DATA/titles/seller.csv, in random order, with the candidate on each side equally often. A rater who has not seen the
key fills `choice` with left, right or same. Identical pairs are left off the sheet and count as Same.
"""

import argparse
import csv
import json
import math
import sys
from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import Any

from benchmarks.title_data import read_titles
from rewriter import Product, RewriterError, load

VOTES = {"good": 1, "same": 0, "bad": -1}


def write(data: Path, candidate: str, baseline: str, sheet: Path, key: Path, seed: int, titles: int) -> dict[str, Any]:
    products = Random(seed).sample(read_titles(data, "seller"), titles)
    rows = zip(products, _titles(candidate, products), _titles(baseline, products), strict=True)
    pairs = [(product, ours, theirs) for product, ours, theirs in rows if ours != theirs]
    random = Random()  # Unseeded, or the sides could be worked out from this file.
    random.shuffle(pairs)
    sides = random.sample(["left", "right"] * len(pairs[::2]), len(pairs))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["pair", "brand", "category", "left", "right", "choice"])
        for number, ((product, *texts), side) in enumerate(zip(pairs, sides, strict=True), 1):
            writer.writerow([number, product.brand, product.category, *texts[:: 1 if side == "left" else -1], ""])
    sources = {"candidate": candidate, "baseline": baseline, "titles": titles, "sides": sides}
    key.write_text(json.dumps(sources), encoding="utf-8")
    return {"titles": titles, "pairs_to_rate": len(pairs)}


def score(sheet: Path, key: Path) -> dict[str, Any]:
    sources = json.loads(key.read_bytes())
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        choices = {int(row["pair"]): (row["choice"] or "").strip().lower() for row in csv.DictReader(file)}
    scores = [0] * (sources["titles"] - len(sources["sides"]))
    for number, side in enumerate(sources.pop("sides"), 1):
        if choices.get(number) not in ("left", "right", "same"):
            raise RewriterError(f"Pair {number} needs a choice of left, right or same.")
        scores.append(0 if choices[number] == "same" else 1 if choices[number] == side else -1)
    rates = {name: round(100 * scores.count(value) / len(scores), 1) for name, value in VOTES.items()}
    gsb, margin = 100 * fmean(scores), 196 * stdev(scores) / math.sqrt(len(scores))
    return sources | rates | {"gsb": round(gsb, 1), "interval": [round(gsb - margin, 1), round(gsb + margin, 1)]}


def _titles(source: str, products: list[Product]) -> list[str]:
    if source == "original":
        return [product.title for product in products]
    return [rewrite.text for rewrite in load(source).rewrite(products)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    writing, scoring = commands.add_parser("write"), commands.add_parser("score")
    writing.add_argument("data", type=Path)
    writing.add_argument("candidate")
    writing.add_argument("baseline")
    writing.add_argument("--seed", type=int, default=0, help="draws the titles")
    writing.add_argument("--titles", type=int, default=200, help="how many are drawn")
    for command, action in ((writing, write), (scoring, score)):
        command.add_argument("sheet", type=Path)
        command.add_argument("key", type=Path)
        command.set_defaults(action=action)
    options = vars(parser.parse_args())
    try:
        print(json.dumps(options.pop("action")(**options)))
    except (RewriterError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
