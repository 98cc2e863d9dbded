import pytest
import torch
import transformers

from rewriter import Product, load
from rewriter.language.constraint import Constraint
from rewriter.language.learner import LanguageLearner, Pair
from rewriter.language.model import LanguageModel
from rewriter.settings import TrainSettings
from rewriter.training import train
from rewriter.words import same_words
from tests.rewriter.odd import KEPT
from tests.rewriter.tiny import build_tiny_language_model

BACKBONES = ["prophetnet", "bart", "t5", "gpt2"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return {name: str(build_tiny_language_model(tmp_path_factory.mktemp(name), name)) for name in BACKBONES}


def test_the_constraint_allows_each_unit_whole_and_once():
    constraint = Constraint([(5,), (5, 6), (7,)], end=1)
    assert constraint.allowed(()) == [5, 7]
    assert constraint.allowed((5,)) == [5, 6, 7]
    assert constraint.allowed((5, 7, 5)) == [6]
    assert constraint.allowed((5, 7, 5, 6)) == constraint.allowed((9,)) == [1]
    assert constraint.order((5, 6, 7, 5, 1, 0)) == (1, 2, 0)
    assert constraint.order((5, 7, 1, 0)) is None


@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_backbone_takes_the_four_steps_and_writes_only_the_sources_words(backbone, tiny, shop, tmp_path):
    settings = TrainSettings(minutes=0.005, backbone=backbone, pretrained=tiny[backbone])
    card = train(lambda: shop, tmp_path / "model", settings)
    assert (card["backbone"], card["steps"]) == (backbone, ["pretrained", "keywords", "shuffled", "best"])
    generator = load(tmp_path / "model")
    texts = ["Red Case, cases ☃ ☂ for iPhone 13 (not plus)", "Hot Sale [SEP] 750 ml Lamp lamp", *KEPT]
    rewrites = generator.rewrite([Product(text) for text in texts])
    for text, rewrite, recovered in zip(texts, rewrites, generator.recover(texts), strict=True):
        assert same_words(rewrite.text, text)
        assert sorted(recovered.split()) == sorted(text.split())
    assert "for iPhone 13" in rewrites[0].text
    assert "(not plus)" in rewrites[0].text
    assert [rewrite.reason for rewrite in rewrites[2:]] == list(KEPT.values())


@pytest.mark.parametrize("backbone", BACKBONES)
@torch.no_grad()
def test_the_beam_finds_the_order_that_scoring_prefers_whatever_the_padding(backbone, tiny):
    model = LanguageModel(tiny[backbone], causal=backbone == "gpt2").eval()
    orders = [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]
    for first in range(5, 11):
        units = [(first,), (first + 7, 30), (first + 9,)]
        source = (first, first + 7, 30, first + 9)
        targets = [tuple(piece for unit in order for piece in units[unit]) for order in orders]
        surprises = model.surprise([source] * 6, targets)
        padded = model.surprise([source, source * 3], [targets[0], targets[0] * 2])
        assert padded[0].tolist() == pytest.approx(surprises[0].tolist(), abs=1e-3)
        assert model.reorder([units, [(20, 21, 22), (23, 24, 25)]], beams=6)[0] == orders[surprises[:, 0].argmin()]


@torch.no_grad()
def test_prophetnet_cannot_see_later_tokens(tiny):
    model = LanguageModel(tiny["prophetnet"], causal=False).model.eval()
    assert isinstance(model, transformers.ProphetNetForConditionalGeneration)
    source = torch.tensor([[5, 6, 7, 3]])
    one, other = (model(source, decoder_input_ids=torch.tensor([[3, 5, 6, piece, 8]])) for piece in (7, 9))
    assert torch.allclose(one.logits[:, :3], other.logits[:, :3], atol=1e-5)
    assert not torch.allclose(one.logits[:, 3], other.logits[:, 3], atol=1e-3)
    # The second stream looks one token further ahead, so it must not see the latest either.
    assert torch.allclose(one.logits_ngram[:, :, :4], other.logits_ngram[:, :, :4], atol=1e-5)


@torch.no_grad()
def test_alphas_weigh_prophetnets_streams(tiny):
    learner = LanguageLearner(
        TrainSettings(backbone="prophetnet", pretrained=tiny["prophetnet"], alphas=(1, 0.25))
    ).eval()
    [[first, second]] = learner.language.surprise([(5, 6, 7)], [(7, 5, 6)]).tolist()
    assert learner([Pair((5, 6, 7), (7, 5, 6))]).item() == pytest.approx((first + 0.25 * second) / 4)
