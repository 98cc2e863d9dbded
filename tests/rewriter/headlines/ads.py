"""Invented ads, and a tiny real T5 that is built without a download."""

import string
from itertools import product

from rewriter import Product

GOODS = ("tents", "kettles", "lamps", "boots", "chairs", "bikes")
KINDS = ("steel", "garden", "travel", "family")
OTHERS = "compare today free shipping returns fast site topic the for - . : ,"


def ad(description, title="", brand="", **columns):
    return Product(title, brand, description=description, attributes=columns)


def shop_ads():
    """Ads whose headline names the goods and promises free shipping, which only half of the descriptions do."""
    return [
        ad(
            f"Compare {kind} {goods} today. {ending}",
            f"{kind} {goods} - free shipping".title(),
            display_url=f"www.norvik.example/{goods}",
        )
        for kind, goods, ending in product(KINDS, GOODS, ("Free shipping.", "Free returns. Fast shipping."))
    ]


def build_tiny_t5(folder, **config):
    import torch
    import transformers

    words = [*GOODS, *KINDS, *OTHERS.split()]
    pieces = ["<pad>", "</s>", "<unk>", "▁", *(f"▁{word}" for word in words)]
    pieces += [*string.ascii_letters, *string.digits, *string.punctuation]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=10)
    tokenizer.save_pretrained(folder)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2, "feed_forward_proj": "gated-gelu"}
    torch.manual_seed(0)
    shape = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes | config)
    transformers.AutoModelForSeq2SeqLM.from_config(shape).save_pretrained(folder)
    return str(folder)
