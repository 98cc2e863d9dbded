"""Titles a second from the default generator, beside t5-small in CTranslate2 (int8, beam 4), in one run.

Both get every core, have their model loaded and warm, take text and give text. Ours rewrites all of recovery.csv, or
invented titles without --data, with its columns and default settings; the warm-up uses other titles, so that no word
is cached. The peer gets an even sample of the same titles, in batches sorted by length, and must write as many pieces
as it read, as a reordering would: the stock t5-small would otherwise stop early.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.title_data import WARM_UP, any_default_model, model_store, titles_or_invented
from rewriter import load

PEER = "google-t5/t5-small"
PEER_TITLES = 640
PEER_BATCH = 32


def run(data: Path | None) -> dict[str, Any]:
    import torch

    products = titles_or_invented(data, "recovery", 5000)
    titles = [product.title for product in products]
    sample = titles[:: max(1, len(titles) // PEER_TITLES)]
    warm_up = [WARM_UP]
    with model_store() as store:
        generator = load(any_default_model(store, data), device="cpu")
        peer = _peer(store / "ctranslate2", torch.get_num_threads())
        generator.rewrite(warm_up)
        peer(warm_up)
        ours, our_cpu = _rates(lambda: generator.rewrite(products), len(products))
        theirs, their_cpu = _rates(lambda: peer(sample), len(sample))
        recovered, _ = _rates(lambda: generator.recover(sample), len(sample))
    rules, _ = _rates(lambda: load("rules").rewrite(products), len(products))
    return {
        "titles": len(products),
        "threads": torch.get_num_threads(),
        "titles_per_s": round(ours),
        "ctranslate2_titles_per_s": round(theirs, 1),
        "ratio": round(ours / theirs, 1),
        "ratio_by_cpu_time": round(our_cpu / their_cpu, 1),
        "recover_titles_per_s": round(recovered),
        "rules_titles_per_s": round(rules),
    }


def _rates(work: Callable[[], object], titles: int) -> tuple[float, float]:
    """Titles a second, by the clock and by CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return titles / (time.perf_counter() - wall), titles / (time.process_time() - cpu)


def _peer(folder: Path, threads: int) -> Callable[[list[str]], list[str]]:
    import ctranslate2
    import transformers

    if not folder.exists():
        ctranslate2.converters.TransformersConverter(PEER).convert(str(folder), quantization="int8")
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=threads)
    tokenizer = transformers.AutoTokenizer.from_pretrained(PEER)

    def translate(titles: list[str]) -> list[str]:
        sources = sorted((tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(titles)["input_ids"]), key=len)
        texts = []
        for start in range(0, len(sources), PEER_BATCH):
            batch = sources[start : start + PEER_BATCH]
            length = sum(map(len, batch)) // len(batch)
            results = translator.translate_batch(
                batch, beam_size=4, min_decoding_length=length, max_decoding_length=length
            )
            texts += [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]
        return texts

    return translate
