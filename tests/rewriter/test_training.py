import json
import math
import shutil
import socket
import tempfile
from itertools import islice
from random import Random

import numpy as np
import pytest
import torch

from rewriter import Product, RewriterError, load
from rewriter.folder import read_card
from rewriter.settings import TrainSettings
from rewriter.training import train
from rewriter.training.checkpoint import Checkpoint, Position
from rewriter.training.corpus import Corpus
from rewriter.training.quality import best_titles, quality_score, signals
from tests.rewriter.torchrun import train_under_torchrun


class CancelledError(Exception):
    pass


@pytest.fixture
def brief(tiny_encoder):
    return TrainSettings(minutes=0.005, pretrained=tiny_encoder)


@pytest.fixture
def copy(pointer_folder, tmp_path):
    return shutil.copytree(pointer_folder, tmp_path / "copy")


def corpus_of(products, go_on=lambda: True, **settings):
    return Corpus(products, tempfile.TemporaryFile(), TrainSettings(**settings), go_on)


def test_the_folder_describes_itself_and_holds_only_json_and_safetensors(pointer_folder):
    card = read_card(pointer_folder)
    assert (card["format"], card["kind"], card["backbone"], card["titles"]) == (2, "title", "pointer", 80)
    assert card["steps"] == ["pretrained", "shuffled", "best"]
    assert math.isfinite(card["metrics"]["loss"])
    assert {path.suffix for path in pointer_folder.iterdir()} == {".json", ".safetensors"}
    assert list(pointer_folder.parent.iterdir()) == [pointer_folder]


def test_a_model_loads_without_its_pretrained_start(tiny_encoder, shop, tmp_path):
    start = shutil.copytree(tiny_encoder, tmp_path / "start")
    reports = []
    card = train(lambda: shop[:30], tmp_path / "model", TrainSettings(0.005, str(start)), reports.append)
    shutil.rmtree(start)
    assert load(tmp_path / "model").version.startswith(card["version"])
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert (reports[0].loss, fractions[-1]) == (None, 1)
    assert {report.stage for report in reports if report.loss} == {
        "Learning from all your titles",
        "Fine-tuning on your best titles",
    }


def test_a_count_of_examples_ends_a_run_before_its_time(tiny_encoder, shop, tmp_path):
    card = train(lambda: shop, tmp_path / "model", TrainSettings(10, tiny_encoder, examples=192))
    assert card["examples"] == {"shuffled": 192, "best": 64}


def test_a_stopped_run_leaves_no_model_and_goes_on_from_its_checkpoint(tiny_encoder, shop, tmp_path):
    out, saved = tmp_path / "model", tmp_path / "model.training" / "checkpoint.safetensors"

    def stop_once_saved(progress):
        if saved.exists():
            raise CancelledError

    with pytest.raises(CancelledError):
        train(lambda: shop, out, TrainSettings(0.6, tiny_encoder), stop_once_saved)
    assert not out.exists()
    reports = []
    train(lambda: shop, out, TrainSettings(0.005, tiny_encoder), reports.append)
    assert next(report.step for report in reports if report.loss) > 1
    assert list(tmp_path.iterdir()) == [out]


def test_a_checkpoint_restores_weights_and_moments_for_its_own_run_only(tmp_path):
    def fresh():
        torch.manual_seed(0)
        layer = torch.nn.Linear(3, 2)
        return layer, torch.optim.AdamW(layer.parameters(), 0.1, fused=True)

    def step(layer, optimizer):
        layer(torch.ones(3)).square().sum().backward()
        optimizer.step()
        optimizer.zero_grad()

    path, position = tmp_path / "checkpoint", Position(7, 1.5, 0.25, {"shuffled": 9}, 0.5)
    unbroken, resumed = fresh(), fresh()
    step(*unbroken)
    Checkpoint(path, "run").save(unbroken[1], position)
    assert Checkpoint(path, "another run").restore(resumed[1]) == Position()
    assert Checkpoint(path, "run").restore(resumed[1]) == position
    step(*unbroken)
    step(*resumed)
    assert torch.equal(unbroken[0].weight, resumed[0].weight)
    path.write_bytes(b"torn")
    assert Checkpoint(path, "run").restore(resumed[1]) == Position()


def test_two_processes_under_torchrun_end_with_the_same_weights(tiny_encoder, tmp_path):
    first, second = train_under_torchrun(tiny_encoder, tmp_path, 2, CUDA_VISIBLE_DEVICES="")
    assert read_card(tmp_path / "model")["processes"] == 2
    assert first == second


def test_training_replaces_an_earlier_model_and_nothing_else(brief, shop, copy):
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(RewriterError, match=r"holds notes\.txt"):
        train(lambda: shop, copy, brief)
    (copy / "notes.txt").unlink()
    assert train(lambda: shop[:20], copy, brief)["titles"] == read_card(copy)["titles"] == 20


def test_too_few_titles_are_refused(brief, shop, tmp_path):
    with pytest.raises(RewriterError, match="at least 10 titles of two words or more, and found 3"):
        train(lambda: shop[:3] + [Product("Juno")] * 20, tmp_path / "model", brief)


def test_a_folder_that_is_no_model_is_refused_as_a_start(shop, tmp_path):
    with pytest.raises(RewriterError, match="is not the folder of a transformers model"):
        train(lambda: shop, tmp_path / "model", TrainSettings(pretrained=str(tmp_path)))


def test_a_download_that_fails_gets_one_line(shop, tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{deaf.getsockname()[1]}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", hub)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        with pytest.raises(RewriterError, match=r"^Could not download nobody/nothing: [^\n]+$"):
            train(lambda: shop, tmp_path / "model", TrainSettings(pretrained="nobody/nothing"))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("card.json", b"[", r"damaged \(card.json cannot be read\)"),
        ("card.json", b'{"format": 1}', r"damaged \(card.json cannot be read\)"),
        ("card.json", b'{"format": 3}', "has format 3 and this release reads up to format 2"),
        ("card.json", None, "the folder of a trained model"),
        ("tokenizer.json", None, r"damaged \(tokenizer.json is missing\)"),
        ("weights.safetensors", b"cut short", "its files have changed"),
    ],
)
def test_a_folder_that_cannot_be_loaded_says_why(copy, name, content, message):
    (copy / name).unlink()
    if content:
        (copy / name).write_bytes(content)
    with pytest.raises(RewriterError, match=message):
        load(copy)


def test_an_unknown_backbone_is_refused_by_name(copy):
    (copy / "card.json").write_text(json.dumps(read_card(copy) | {"backbone": "future"}))
    with pytest.raises(RewriterError, match="cannot run the future title model"):
        load(copy)


@pytest.mark.parametrize(
    "choices",
    [{"minutes": 0}, {"minutes": math.nan}, {"shuffle": "all"}, {"steps": ("pretrained",)}, {"alphas": (0, 1)}],
)
def test_bad_settings_are_refused(choices):
    with pytest.raises(RewriterError):
        TrainSettings(**choices)


def test_the_corpus_holds_out_whole_families_and_thins_large_ones():
    distinct = [Product(f"{'ab' * number} steel lamp") for number in range(1, 101)]
    corpus = corpus_of([*distinct, *(Product(f"red cotton shirt {size}") for size in range(300))])
    drawn = list(islice(corpus.stream(corpus.everything, Random(0)), 1000))
    assert len(corpus.held_out) == 20
    assert {item.title for item in drawn if "lamp" in item.title} == {
        item.title for item in distinct if item not in corpus.held_out
    }
    assert sum("shirt" in item.title for item in drawn) < 60


def test_reading_stops_when_told():
    corpus = corpus_of((Product(f"red lamp {number}") for number in range(10**9)), go_on=lambda: False)
    assert (len(corpus), corpus.complete) == (1000, False)


def test_a_category_model_is_fine_tuned_on_that_category_alone(shop):
    corpus = corpus_of(shop, category="water bottle")
    assert {corpus[row].category for row in corpus.best} == {"Water Bottle"}
    with pytest.raises(RewriterError, match='10 titles in "Water", and found 0'):
        corpus_of(shop, category="Water")


def test_the_quality_score_rewards_an_early_type_and_no_filler():
    assert quality_score(Product("Alto Steel Water Bottle 750 ml Blue", "Alto")) == 1
    assert quality_score(Product("Hot Sale Portable Folding Lightweight Alto Camping Chair Chair", "Alto")) == 0.2


def test_signals_are_read_as_people_write_them():
    cells = {"Brand Owner": "Yes", "seller_rating": "4,8", "Avg. CPC": "€1.204,50", "CPB": "$1,204.50"}
    assert signals(cells) == [1, 4.8, -1204.5, -1204.5]
    assert np.isnan(signals({"cpc": "0.00", "cpb": " --"})).all()


def test_the_best_tenth_is_chosen_by_signals_where_there_are_any():
    measures = np.full((20, 5), np.nan, dtype=np.float32)
    measures[:, 0] = np.arange(20) / 20
    rows, chosen_by = best_titles(measures, 1, seed=0)
    assert (rows.tolist(), chosen_by) == ([19, 18], ["quality score"])
    measures[:10, 3] = -np.arange(10)
    rows, chosen_by = best_titles(measures, 1, seed=0)
    assert (rows.tolist(), chosen_by) == ([0, 1], ["CPC"])
