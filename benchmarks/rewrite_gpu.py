"""Titles a second from the default generator on a GPU, with no Django, data or download.

    python -m benchmarks.rewrite_gpu [--model DIR] [--titles N] [--device cuda]

Without --model it builds an encoder of all-MiniLM-L6-v2's shape, with a vocabulary learned from invented titles, and
trains it from scratch for a minute, so that its labels lead to as much choosing as a real model's. The time runs from
text to text over distinct titles. `network_titles_per_s` is the GPU's share alone, and shows which side is the limit.
"""

import argparse
import json
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.title_data import invented_titles, learned_tokenizer, titles_or_invented, trained
from rewriter import Product, RewriterError, load
from rewriter.settings import TrainSettings

MINILM: dict[str, Any] = {
    "hidden_size": 384,
    "num_hidden_layers": 6,
    "num_attention_heads": 12,
    "intermediate_size": 1536,
}


def run(data: Path | None) -> dict[str, Any]:
    return measure(titles_or_invented(data, "train", 200_000), None, "cuda")


def measure(products: list[Product], model: Path | None, device: str) -> dict[str, Any]:
    import torch

    from rewriter.hardware import pick_device
    from rewriter.pointer.generator import PointerGenerator
    from rewriter.pointer.windows import Window

    on_gpu = pick_device(device).type == "cuda"
    products = list({product.title: product for product in products}.values())
    # Trained in a process of its own, as a real model is: the one that is timed has only loaded it.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as trainer:
        generator = load(model or trainer.submit(_stand_in, Path(scratch)).result(), device=device)
    if not isinstance(generator, PointerGenerator):
        raise RewriterError("--model must be a pointer model.")
    generator.rewrite(list(islice(invented_titles(seed=1), len(products) // 20)))
    started = time.perf_counter()
    rewrites = generator.rewrite(products)
    rewritten = time.perf_counter()
    sample = products[:20_000]
    tables = [Window(sample[at : at + 1024]).table(generator.network.pieces) for at in range(0, len(sample), 1024)]
    encoded = time.perf_counter()
    for table in tables:
        generator.read(table)
    labelled = time.perf_counter()
    return {
        "device": torch.cuda.get_device_name() if on_gpu else "cpu",
        "workers": generator.workers,
        "titles": len(products),
        "changed": sum(new.text != product.title for new, product in zip(rewrites, products, strict=True)),
        "titles_per_s": round(len(products) / (rewritten - started)),
        "network_titles_per_s": round(len(sample) / (labelled - encoded)),
    }


def _stand_in(scratch: Path) -> Path:
    import transformers

    products = list(islice(invented_titles(seed=2), 5000))
    tokenizer = learned_tokenizer(products)
    tokenizer.save_pretrained(scratch / "shape")
    transformers.BertConfig(vocab_size=len(tokenizer), **MINILM).save_pretrained(scratch / "shape")
    settings = TrainSettings(minutes=1, pretrained=str(scratch / "shape"), steps=("shuffled",))
    return trained(scratch / "stand-in", lambda: products, settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--titles", type=int, default=200_000)
    parser.add_argument("--device", default="cuda")
    options = parser.parse_args()
    try:
        with redirect_stdout(sys.stderr):
            figures = measure(list(islice(invented_titles(), options.titles)), options.model, options.device)
    except RewriterError as error:
        sys.exit(str(error))
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
