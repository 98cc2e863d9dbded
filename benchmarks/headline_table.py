"""The results table of the text-ads paper, at a small size, on search_dev.csv.

The paper trained on 50,000 private ads, and on 200,000 for its last row. Here the first two rows have the ads of
search_train.csv and the last adds those of site_train.csv, so only the order of the rows can be compared.

Each model is scored twice: as in the paper, free to write any word (greedily), and as titlelab runs it, behind the
claim guard. A perplexity is over a model's own vocabulary, so the last row's is not comparable with the others'.
"""

from pathlib import Path
from typing import Any

from benchmarks.ad_data import read_ads
from benchmarks.title_data import model_store, trained
from rewriter import Product, load
from rewriter.folder import read_card
from rewriter.headlines.ad import Ad
from rewriter.headlines.evaluation import evaluate_headlines, scores
from rewriter.settings import TrainSettings

MINUTES = 4
MOST_WORDS = 10


def run(data: Path | None) -> dict[str, Any]:
    ads, sites, tests = (read_ads(data, name) for name in ("search_train", "site_train", "search_dev"))
    with model_store() as store:

        def row(name: str, backbone: str, corpus: list[Product]) -> dict[str, Any]:
            settings = TrainSettings(kind="headline", backbone=backbone, minutes=MINUTES)
            folder = trained(store / name, lambda: corpus, settings)
            card, model = read_card(folder), load(folder)
            return {
                "training": {name: card[name] for name in ("ads", "titles", "minutes", "cpu_seconds")},
                "unguarded": scores([_unguarded(model, ad) for ad in tests], tests),
                "guarded": evaluate_headlines(model, tests),
            }

        return {
            "LSTM + attention": row("lstm", "lstm", ads),
            "pointer-generator": row("pointer-generator", "pointer-generator", ads),
            "pointer-generator, more data": row("pointer-generator-more", "pointer-generator", ads + sites),
        }


def _unguarded(writer: Any, ad: Product) -> str:
    import torch

    network = writer.network
    source = network.source(Ad.read(ad))
    words = network.words | dict(zip(source.pieces, source.words, strict=False))
    options = [network.end, *words]
    piece, written, first = network.start, [], network.padded([[0]], 0)[0]
    with torch.inference_mode():
        decoder = network.decoder([source], network.padded([options], -1))
        for _ in range(MOST_WORDS):
            piece = options[decoder.step(first, first, first + piece).argmax()]
            if piece == network.end:
                break
            written.append(words[piece])
    return " ".join(written)
