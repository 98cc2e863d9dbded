import json
import shutil
from itertools import permutations
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from rewriter import Product, Rewrite, RewriterError, load
from rewriter.chunks import Role
from rewriter.folder import CARD, WEIGHTS, read_card, write_card
from rewriter.hardware import Batcher
from rewriter.pointer import generator as pointer_generator
from rewriter.pointer.beam import UNCHANGED, search, twins
from rewriter.pointer.example import UNKNOWN, weak_labels
from rewriter.pointer.learner import PointerLearner, future_ngram_loss
from rewriter.preferences import Preference, learn_preferences
from rewriter.settings import TrainSettings
from rewriter.training import train
from rewriter.words import same_words
from tests.rewriter.odd import KEPT, UNORDERABLE, titles


@pytest.fixture(scope="module")
def network(tiny_encoder):
    torch.manual_seed(0)
    network = PointerLearner(TrainSettings(pretrained=tiny_encoder)).network.eval().requires_grad_(False)
    for weight in network.query.parameters():
        weight *= 5  # Sharp enough for the orders to differ.
    return network


@pytest.fixture(scope="module")
def generator(pointer_folder):
    return load(pointer_folder)


def remember(network, split):
    batch = network.pieces.batch(network.pieces.encode(split), network.device)
    return network.remember(network.encode(batch), batch.lengths), twins(split, batch.width, network.device)


@pytest.mark.parametrize("seed", range(8))
def test_a_wide_beam_finds_the_likeliest_of_all_orders(network, seed):
    title = ["red", "steel", "water", "bottle"]
    orders = torch.tensor(list(permutations(range(4))))
    memory, _ = remember(network, [title] * len(orders))
    scores = network.follow(memory, orders)[:, :, 0].gather(2, orders[..., None]).sum((1, 2))
    assert scores.exp().sum() == pytest.approx(1)
    habits = seed / 7 * torch.randn(1, 5, 5, 5, generator=torch.Generator().manual_seed(seed))
    paths = torch.nn.functional.pad(orders + 1, (2, 1))
    scores += habits[0, paths[:, :-2], paths[:, 1:-1], paths[:, 2:]].sum(1)
    scores[0] += UNCHANGED
    assert (
        search(network, *remember(network, [title]), habits, beams=24)[0].tolist() == orders[scores.argmax()].tolist()
    )


@pytest.mark.parametrize("seed", range(4))
def test_padding_changes_no_order(network, seed):
    short, long = ["hot", "sale", "lamp", "hot"], ["black", "cotton", "shoes", "for", "men", "and", "women", "zq9"]
    habits = torch.randn(2, 9, 9, 9, generator=torch.Generator().manual_seed(seed))
    alone = search(network, *remember(network, [short]), habits[:1, :5, :5, :5], beams=4)
    assert search(network, *remember(network, [short, long]), habits, beams=4)[0, :4].tolist() == alone[0].tolist()


def test_the_loss_is_equation_one():
    chances = torch.tensor(
        [[[[0.5, 0.3, 0.2], [0.1, 0.6, 0.3]], [[0, 0.8, 0.2], [0, 0.1, 0.9]], [[0, 0, 1], [0, 0, 1]]]]
    )
    arguments = chances.clamp(min=1e-9).log(), torch.tensor([[0, 1, 2]])
    padding = torch.zeros(1, 3, dtype=torch.bool)
    loss = future_ngram_loss(*arguments, twins([["a", "b", "c"]], 3, "cpu"), padding, (1, 0.5))
    assert loss.neg().exp() == pytest.approx(0.5 * 0.8 * (0.6 * 0.9) ** 0.5)
    either_twin = future_ngram_loss(*arguments, twins([["a", "b", "a"]], 3, "cpu"), padding, (1,))
    assert either_twin.neg().exp() == pytest.approx(0.7 * 0.8)


def test_the_network_learns_a_shops_order(tiny_encoder, shop):
    torch.manual_seed(0)
    learner = PointerLearner(TrainSettings(pretrained=tiny_encoder, primer=False))
    random = Random(0)
    examples = learner.examples("shuffled", iter(lambda: random.choice(shop), None), 10**6, random)
    optimizer = torch.optim.AdamW(learner.parameters(), 8e-3)
    for _ in range(80):
        learner([next(examples) for _ in range(24)]).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert learner.generator().recover(["Water Bottle Steel Kesh Red"]) == ["Kesh Red Steel Water Bottle"]


def test_counts_recover_a_shops_order_before_the_network_has_learned_it(tiny_encoder, tmp_path):
    titles = [f"{size}x{colour} Steel Water Bottle" for size in "ab" for colour in ("q", "zz", "jk", "vw", "yy")]
    train(lambda: map(Product, titles), tmp_path / "model", TrainSettings(pretrained=tiny_encoder, examples=1))
    assert load(tmp_path / "model").recover(["Bottle Water cxq Steel"]) == ["cxq Steel Water Bottle"]


def test_a_folder_of_format_one_still_labels_rewrites_and_recovers(pointer_folder, generator, tmp_path):
    old = shutil.copytree(pointer_folder, tmp_path / "old")
    (old / "habits.safetensors").unlink()
    later = ("neighbours.", "moves.", "pairs.")
    weights = {name: weight.clone() for name, weight in load_file(old / WEIGHTS).items() if not name.startswith(later)}
    save_file(weights | {name: weights[name][:11] for name in ("tagger.2.weight", "tagger.2.bias")}, old / WEIGHTS)
    (old / CARD).write_text(json.dumps(write_card(old, read_card(old)) | {"format": 1}))
    released, title = load(old), "Hot Sale Water Bottle Kesh Red"
    [before], [after] = (model.label([Product(title)]).values() for model in (released, generator))
    assert (before.roles, before.core) == (after.roles, [0.5] * 6)
    assert before.opens == pytest.approx(after.opens)
    assert same_words(released.rewrite([title])[0].text, title)
    assert sorted(released.recover([title])[0].split()) == sorted(title.split())


def test_weak_labels_claim_only_what_the_columns_and_lists_agree_on():
    sale, _, brand, dash, plain, water, bottle = weak_labels(
        Product("Hot Sale Alto - Trail Water Bottle", "Alto", "Bottles")
    )
    assert [label.roles for label in (sale, brand, water)] == [1 << Role.FILLER, 1 << Role.BRAND, 1 << Role.TYPE]
    assert (bottle.opens, bottle.head, plain.head, dash.opens) == (0, 1, UNKNOWN, UNKNOWN)
    assert {label.head for label in weak_labels(Product("Leather Phone Case", category="Phones"))} == {UNKNOWN}


@settings(max_examples=15)
@given(st.lists(titles, max_size=8))
def test_rewriting_and_recovering_keep_the_words(generator, texts):
    for text, rewrite, recovered in zip(texts, generator.rewrite(texts), generator.recover(texts), strict=True):
        assert same_words(rewrite.text, text)
        assert sorted(recovered.split()) == sorted(text.split())


def test_a_title_that_cannot_be_handled_comes_back_with_the_reason(generator):
    *kept, last = generator.rewrite([*map(Product, KEPT), Product("Hot Sale \ud83d [CLS] Mug")])
    assert kept == [Rewrite(title, reason=reason) for title, reason in KEPT.items()]
    assert same_words(last.text, "Hot Sale \ud83d [CLS] Mug")
    assert generator.recover(list(UNORDERABLE)) == list(UNORDERABLE)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_worker_processes_choose_the_same(pointer_folder, shop, monkeypatch):
    monkeypatch.setattr(pointer_generator, "_WINDOW", 8)
    generator = load(pointer_folder, device="cpu")
    products = [Product(f"Hot Sale {product.title}") for product in shop]
    alone = generator.rewrite(products)
    generator.workers = 2
    assert generator.rewrite(products) == alone


def test_running_out_of_memory_halves_the_batch():
    batches = []

    def run(batch):
        if len(batch) > 2 or "huge" in batch:
            raise torch.OutOfMemoryError
        batches.append(batch)
        return [text.upper() for text in batch]

    assert Batcher(8).map(run, ["a", "ccc", "bb", "ddddd", "e"], len) == ["A", "CCC", "BB", "DDDDD", "E"]
    assert batches == [["ddddd", "ccc"], ["bb", "a"], ["e"]]
    with pytest.raises(RewriterError, match="too little free memory"):
        Batcher(8).map(run, ["huge"], len)


def test_preferences_give_a_new_model_and_leave_the_old(pointer_folder, shop, tmp_path):
    liked = [Preference(item, " ".join(reversed(item.title.split())), item.title) for item in shop]
    card = learn_preferences(
        pointer_folder, [*liked, Preference(shop[0], "Other words", shop[0].title)], tmp_path / "new"
    )
    assert (card["preferences"], card["steps"][-1]) == (len(shop), "preferences")
    assert card["version"] != read_card(pointer_folder)["version"]
    assert load(tmp_path / "new").scorer.weights.cuts > load(pointer_folder).scorer.weights.cuts
    with pytest.raises(RewriterError, match="None of the preferences"):
        learn_preferences(pointer_folder, [], tmp_path / "none")
