"""Tiny real models with random weights, written without a download. Each folder is usable as `pretrained`."""

import string
from pathlib import Path

WORDS = "for with and new hot sale free shipping black red steel cotton water bottle phone case shoes lamp men women"


def build_tiny_encoder(folder: Path) -> Path:
    from transformers import BertConfig

    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    return _save(folder, "AutoModel", lambda size: BertConfig(vocab_size=size, **sizes))


def build_tiny_language_model(folder: Path, backbone: str) -> Path:
    import transformers

    ids = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "decoder_start_token_id": 3}
    both = {"encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
    name, sizes = {
        "t5": ("T5Config", {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}),
        "gpt2": ("GPT2Config", {"n_embd": 32, "n_layer": 1, "n_head": 2}),
        "bart": ("BartConfig", {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, **both}),
        "prophetnet": (
            "ProphetNetConfig",
            {"hidden_size": 32, "num_encoder_layers": 1, "num_decoder_layers": 1, "init_std": 0.2, **both},
        ),
    }[backbone]
    kind = "AutoModelForCausalLM" if backbone == "gpt2" else "AutoModelForSeq2SeqLM"
    return _save(folder, kind, lambda size: getattr(transformers, name)(vocab_size=size, **sizes, **ids))


def _save(folder, kind, configure):
    import torch
    import transformers

    characters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *characters, *string.punctuation]
    pieces += [f"##{character}" for character in characters]
    transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    getattr(transformers, kind).from_config(configure(len(pieces))).save_pretrained(folder)
    return folder
