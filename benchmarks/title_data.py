"""Titles and trained models for the rewriter's benchmarks. Imports no Django.

Set TITLELAB_BENCH_MODELS to a folder to keep the models, and to use them again instead of training.
"""

import csv
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from rewriter import Product, RewriterError
from rewriter.cleaning import clean_title
from rewriter.pointer.primer import primer_examples
from rewriter.settings import TrainSettings
from rewriter.training import train

WARM_UP = "Hot Sale Portable Folding Lightweight Aluminium Camping Chair"


def read_titles(data: Path | None, name: str) -> list[Product]:
    """DATA/titles/NAME.csv. Its other columns, such as `source` and the fixed shuffles, become attributes."""
    if data is None:
        raise RewriterError("This benchmark needs real titles: give --data.")
    with (data / "titles" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [
            Product(clean_title(row.pop("title")), row.pop("brand"), row.pop("category"), attributes=row)
            for row in csv.DictReader(file)
        ]


def invented_titles(seed: int = 0) -> Iterator[Product]:
    """Keyword-stuffed titles of about 18 words without end. A model code makes each distinct."""
    for number, example in enumerate(primer_examples(Random(seed))):
        yield Product(" ".join([*example.tokens, f"K{number}"]))


def titles_or_invented(data: Path | None, name: str, count: int) -> list[Product]:
    return read_titles(data, name) if data else list(islice(invented_titles(seed=len(name)), count))


def learned_tokenizer(products: list[Product]) -> Any:
    """A small WordPiece vocabulary, for a model that starts from nothing."""
    import transformers

    titles = [product.title for product in products]
    return transformers.BertTokenizer().train_new_from_iterator(titles, 4000, show_progress=False)


@contextmanager
def model_store() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(os.environ.get("TITLELAB_BENCH_MODELS") or scratch)


def trained(folder: Path, corpus: Callable[[], Iterable[Product]], settings: TrainSettings) -> Path:
    if not folder.exists():
        print(f"Training {folder.name} for {settings.minutes:g} minutes", file=sys.stderr)
        train(corpus, folder, settings)
    return folder


def any_default_model(store: Path, data: Path | None) -> Path:
    """For speed and memory, which hardly depend on how long a model was trained."""
    if (store / "default").exists():
        return store / "default"
    return trained(store / "brief", lambda: titles_or_invented(data, "train", 5000)[::10], TrainSettings(minutes=0.6))
