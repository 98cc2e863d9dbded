"""Tables 3, 6 and 8 of the title paper, adapted to two cores, and a row for each backbone.

The paper trained ProphetNet-large for seven days on tens of millions of private titles. Here every row is a pointer
model trained without its primer on EXAMPLES examples from train.csv, so only the order of the rows can be compared
with the paper's. Tests are the fixed shuffles of recovery.csv. Table 6 takes the top-level category with the most
titles in train.csv, of those that recovery.csv also has; its first row, like the paper's, starts from random weights.
The language backbones get LANGUAGE_MINUTES each and a smaller test. ProphetNet is a small one, from scratch.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.title_data import learned_tokenizer, model_store, read_titles, trained
from benchmarks.title_quality import accuracies
from rewriter import Product, load
from rewriter.folder import read_card
from rewriter.settings import BACKBONES, TrainSettings
from rewriter.training.corpus import in_category

EXAMPLES = 5000
LANGUAGE_MINUTES = 2.0
TRAINING_TITLES = 12_000
TEST_TITLES = 500
LANGUAGE_TEST_TITLES = 48


def run(data: Path | None) -> dict[str, Any]:
    everything, all_tests = read_titles(data, "train"), read_titles(data, "recovery")
    tested = {_top_level(product) for product in all_tests} - {""}
    category = Counter(level for level in map(_top_level, everything) if level in tested).most_common(1)[0][0]
    sample = [replace(product, attributes={}) for product in Random(0).sample(everything, TRAINING_TITLES)]
    tests = Random(0).sample(all_tests, TEST_TITLES)
    category_tests = [product for product in all_tests if in_category(product, category)][:TEST_TITLES]

    with model_store() as store:

        def row(name: str, products: list[Product], **settings: Any) -> dict[str, float]:
            budget = {"minutes": LANGUAGE_MINUTES} if "backbone" in settings else {"examples": EXAMPLES}
            folder = trained(store / name, lambda: sample, TrainSettings(primer=False, **settings | budget))
            card = read_card(folder)
            effort = {"examples": sum(card["examples"].values()), "cpu_seconds": card["cpu_seconds"]}
            return accuracies(load(folder), products) | effort

        multi = row("multi", tests)
        few = tests[:LANGUAGE_TEST_TITLES]
        small = _small_prophetnet(store / "prophetnet-shape", sample)
        return {
            "table_3": {name: row(name, tests, shuffle=name) for name in ("unchanged", "random")} | {"multi": multi},
            "table_6": {
                "category": category,
                "category fine-tune only": row("category-only", category_tests, category=category, steps=("best",)),
                "pre-train, category fine-tune": row("category", category_tests, category=category),
                "pre-train, fine-tune": row("multi", category_tests),
            },
            "table_8": {"attribute": row("attribute", tests, shuffle="attribute"), "multi": multi},
            "backbones": {
                "pointer": row("multi", few),
                "prophetnet": row(
                    "prophetnet", few, backbone="prophetnet", pretrained=small, steps=("keywords", "shuffled", "best")
                ),
                **{name: row(name, few, backbone=name) for name in BACKBONES if name not in ("pointer", "prophetnet")},
            },
        }


def _top_level(product: Product) -> str:
    return product.category.partition(">")[0].strip().casefold()


def _small_prophetnet(folder: Path, products: list[Product]) -> str:
    import transformers

    tokenizer = learned_tokenizer(products)
    tokenizer.save_pretrained(folder)
    sizes = {"num_encoder_layers": 2, "num_decoder_layers": 2, "encoder_ffn_dim": 512, "decoder_ffn_dim": 512}
    heads = {"num_encoder_attention_heads": 4, "num_decoder_attention_heads": 4}
    marks = dict.fromkeys(("bos_token_id", "eos_token_id", "decoder_start_token_id"), tokenizer.sep_token_id)
    shape = {"vocab_size": len(tokenizer), "hidden_size": 128, **sizes, **heads, **marks}
    transformers.ProphetNetConfig.from_dict(shape).save_pretrained(folder)
    return str(folder)
