"""What only a GPU can show. Needs no Django and no download: docs/training.md has the command."""

import gc
import math

import pytest
import torch
from transformers import BertConfig

from rewriter import Product, RewriterError, load
from rewriter.folder import read_card
from rewriter.hardware import has_bf16
from rewriter.settings import BACKBONES, HEADLINE_BACKBONES, TrainSettings
from rewriter.training import train
from rewriter.words import same_words
from tests.rewriter.headlines.ads import build_tiny_t5, shop_ads
from tests.rewriter.tiny import build_tiny_encoder, build_tiny_language_model
from tests.rewriter.torchrun import train_under_torchrun

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


class CancelledError(Exception):
    pass


@pytest.fixture(scope="module")
def learned(tmp_path_factory, tiny_encoder, shop):
    folder = tmp_path_factory.mktemp("cuda") / "model"
    train(lambda: shop, folder, TrainSettings(pretrained=tiny_encoder, examples=16_000))
    return folder


@pytest.fixture
def memory_limit():
    def limit(megabytes):
        gc.collect()
        torch.cuda.empty_cache()
        allowed = torch.cuda.memory_reserved() + megabytes * 2**20
        torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])

    yield limit
    torch.cuda.set_per_process_memory_fraction(1.0)


def stop_and_resume(products, out, **choices):
    """Cancels a run at its first checkpoint, and lets a second finish it."""
    reports = []

    def stop_once_saved(progress):
        if out.with_name("model.training").joinpath("checkpoint.safetensors").exists():
            raise CancelledError

    with pytest.raises(CancelledError):
        train(lambda: products, out, TrainSettings(0.6, **choices), stop_once_saved)
    card = train(lambda: products, out, TrainSettings(0.005, **choices), reports.append)
    assert next(report.step for report in reports if report.loss) > 1
    assert card["device"] == "cuda"
    assert math.isfinite(card["metrics"]["loss"])
    return load(out)


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_title_model_trains_resumes_and_keeps_the_words(backbone, tiny_encoder, shop, tmp_path):
    start = tiny_encoder if backbone == "pointer" else str(build_tiny_language_model(tmp_path / "start", backbone))
    generator = stop_and_resume(shop, tmp_path / "model", backbone=backbone, pretrained=start)
    texts = ["Hot Sale Steel Lamp lamp", "Red Case, cases ☃ for iPhone 13 (not plus)"]
    assert generator.device == "cuda"
    for text, rewrite, recovered in zip(texts, generator.rewrite(texts), generator.recover(texts), strict=True):
        assert same_words(rewrite.text, text)
        assert sorted(recovered.split()) == sorted(text.split())


@pytest.mark.parametrize("backbone", HEADLINE_BACKBONES)
def test_a_headline_model_trains_resumes_and_agrees_with_the_cpu(backbone, tmp_path):
    start = build_tiny_t5(tmp_path / "start") if backbone == "flan-t5" else None
    # Enough distinct headlines that the run reaches a checkpoint before it has learned them.
    ads = [Product(f"{ad.title[:24]} {n}", description=ad.description) for ad in shop_ads() for n in range(100)]
    writer = stop_and_resume(ads, tmp_path / "model", kind="headline", backbone=backbone, pretrained=start)
    assert writer.device == "cuda"
    assert all(0 < len(rewrite.text) <= 30 for rewrite in writer.rewrite(shop_ads()))
    on_cpu = load(tmp_path / "model", device="cpu")
    assert writer.perplexity(ads[::50]) == pytest.approx(on_cpu.perplexity(ads[::50]), rel=0.05)


def test_training_and_rewriting_use_bf16_where_it_is_native(tiny_encoder, shop, tmp_path):
    formats = set()

    def note(module, inputs, output):
        if isinstance(module, torch.nn.Linear):
            formats.add((output.device.type, output.dtype))

    with torch.nn.modules.module.register_module_forward_hook(note):
        train(lambda: shop, tmp_path / "model", TrainSettings(pretrained=tiny_encoder, examples=64))
        load(tmp_path / "model").rewrite(shop)
    assert formats == {("cuda", torch.bfloat16 if has_bf16(torch.device("cuda")) else torch.float32)}


def test_the_gpu_and_the_cpu_agree_up_to_rounding(learned, shop):
    products = [Product(f"Hot Sale {product.title}") for product in shop]
    gpu, cpu = load(learned, device="cuda"), load(learned, device="cpu")
    ours, theirs = gpu.label(products), cpu.label(products)
    for title, labels in ours.items():
        count = len(title.split())
        assert labels.opens[:count] == pytest.approx(theirs[title].opens[:count], abs=0.05)
    pairs = zip(gpu.rewrite(products), cpu.rewrite(products), strict=True)
    assert sum(one.text == other.text for one, other in pairs) >= 0.9 * len(shop)
    turned = [" ".join([*words[2:], *words[:2]]) for words in (product.title.split() for product in shop)]
    for generator in (gpu, cpu):
        pairs = zip(generator.recover(turned), shop, strict=True)
        assert sum(text == product.title for text, product in pairs) >= 0.9 * len(shop)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_large_call_gives_what_small_ones_do(learned, shop):
    generator = load(learned)
    products = [Product(f"Hot Sale {product.title} {number}") for number in range(150) for product in shop]
    together = generator.rewrite(products)
    generator.workers = 0
    assert together == generator.rewrite(products)


def test_running_out_of_memory_halves_the_batch(learned, memory_limit):
    titles = [" ".join(f"z{number}q{word}" for word in range(30)) for number in range(1000)]
    generator = load(learned)
    generator.rewrite(titles[:2])
    memory_limit(64)
    failures = torch.cuda.memory_stats()["num_ooms"]
    rewrites = generator.rewrite(titles)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert all(same_words(rewrite.text, title) for rewrite, title in zip(rewrites, titles, strict=True))


def test_training_without_enough_memory_says_so(shop, tmp_path, memory_limit):
    start = build_tiny_encoder(tmp_path / "start")
    BertConfig(num_hidden_layers=1).save_pretrained(start)
    memory_limit(0)
    with pytest.raises(RewriterError, match="too little free memory"):
        train(lambda: shop, tmp_path / "model", TrainSettings(0.01, str(start), steps=("shuffled",)))


def test_torchrun_trains_over_nccl(tiny_encoder, tmp_path):
    processes = min(2, torch.cuda.device_count())
    first, *others = train_under_torchrun(tiny_encoder, tmp_path, processes)
    assert first[0] == "nccl"
    assert all(other == first for other in others)
    assert read_card(tmp_path / "model")["device"] == "cuda"
