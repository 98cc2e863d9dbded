"""The default headline model's scores on search_dev.csv, and its speed beside transformers' plain `generate`.

The model is trained on search_train.csv with a budget of 20 minutes, or taken from TITLELAB_BENCH_MODELS/default-ads.

For speed, both sides write one headline for every dev ad, from text to text, with the same weights, number format,
prompts, beam, batch size and threads, after a warm-up on other ads. Ours includes the claim guard and the choice among
candidates. `generate` gets batches sorted by length, stops early and writes at most PEER_PIECES pieces.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.ad_data import read_ads
from benchmarks.title_data import model_store, trained
from rewriter import Product, load
from rewriter.folder import read_card
from rewriter.headlines.ad import Ad
from rewriter.headlines.evaluation import evaluate_headlines, scores
from rewriter.headlines.text import HEADLINE_LIMIT
from rewriter.settings import TrainSettings

MINUTES = 20
PEER_PIECES = 16


def run(data: Path | None) -> dict[str, Any]:
    import torch

    ads, tests = read_ads(data, "search_train"), read_ads(data, "search_dev")
    with model_store() as store:
        folder = trained(store / "default-ads", lambda: ads, TrainSettings(kind="headline", minutes=MINUTES))
        card, model = read_card(folder), load(folder)
        blank = [replace(ad, title="") for ad in tests]
        _, ours = _timed(model.rewrite, blank, ads[:48])
        unguarded, theirs = _timed(lambda products: _generate(model, products), blank, ads[:48])
        return {
            "training": {name: card[name] for name in ("minutes", "cpu_seconds", "examples", "device")},
            "model": evaluate_headlines(model, tests),
            "same model, plain generate": scores(unguarded, tests),
            "rules": evaluate_headlines(load("rules", kind="headline"), tests),
            "first 30 characters": scores([_opening(ad.description) for ad in tests], tests),
            "threads": torch.get_num_threads(),
            "ours": ours,
            "generate": theirs,
            "ratio": round(ours["headlines_per_s"] / theirs["headlines_per_s"], 2),
        }


def _opening(description: str) -> str:
    """The whole words within the limit."""
    return description if len(description) <= HEADLINE_LIMIT else description[: HEADLINE_LIMIT + 1].rsplit(" ", 1)[0]


def _timed(
    write: Callable[[list[Product]], list[Any]], ads: list[Product], warm_up: list[Product]
) -> tuple[list[Any], dict[str, float]]:
    write(warm_up)
    wall, cpu = time.perf_counter(), time.process_time()
    written = write(ads)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return written, {"headlines_per_s": round(len(ads) / wall, 1), "per_cpu_second": round(len(ads) / cpu, 1)}


def _generate(writer: Any, ads: list[Product]) -> list[str]:
    from rewriter.hardware import Batcher
    from rewriter.headlines.writer import BEAMS

    network = writer.network

    def write(prompts: list[list[int]]) -> list[str]:
        pieces = network.padded(prompts, -1)
        written = network.model.generate(
            input_ids=pieces.clamp(min=0),
            attention_mask=pieces >= 0,
            num_beams=BEAMS,
            max_new_tokens=PEER_PIECES,
            early_stopping=True,
        )
        return list(network.tokenizer.batch_decode(written, skip_special_tokens=True))

    return Batcher(writer.batcher.size).map(write, [network.source(Ad.read(ad)).pieces for ad in ads], len)
