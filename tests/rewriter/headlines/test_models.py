import pytest
import torch

from rewriter import RewriterError, load
from rewriter.folder import read_card
from rewriter.headlines import search
from rewriter.headlines.ad import Ad
from rewriter.headlines.claims import Evidence
from rewriter.headlines.lstm import Lstm
from rewriter.headlines.t5 import T5
from rewriter.settings import HEADLINE_BACKBONES, TrainSettings
from rewriter.training import train
from tests.rewriter.headlines.ads import ad, build_tiny_t5, shop_ads
from tests.rewriter.tiny import build_tiny_language_model

ADS = [Ad.read(ad(text)) for text in ("Steel kettles.", "Compare family tents and zorbs today. Free shipping.")]


@pytest.fixture(params=["t5", "flan-t5", "lstm", "pointer-generator"])
def untrained(request, tmp_path):
    torch.manual_seed(0)
    if "t5" not in request.param:
        return Lstm(["steel", "kettles", "family", "tents"], copies=request.param != "lstm", width=16).eval()
    # The first T5 scales its output and Flan-T5 does not.
    network = T5(build_tiny_t5(tmp_path, tie_word_embeddings=request.param == "t5"))
    network.heads.usage += 1
    return network.eval()


@torch.inference_mode()
def test_the_batched_search_gives_each_headline_the_likelihood_that_training_would(untrained):
    allowed = ["steel", "kettles", "family", "tents"]
    searches = [search.Search(untrained, untrained.source(one), allowed, Evidence(one), 30) for one in ADS]
    search.run(untrained, searches)
    for one, done in zip(ADS, searches, strict=True):
        assert len(done.found) >= 2
        for words, likelihood in done.found:
            alone = untrained.surprise([untrained.example(one, " ".join(words))]).item()
            assert likelihood == pytest.approx(-alone, abs=1e-3)


@torch.inference_mode()
@pytest.mark.parametrize("copies", [False, True])
def test_only_the_pointer_can_write_a_word_outside_its_vocabulary(copies):
    network = Lstm(["tents"], copies=copies, width=16).eval()
    source = network.source(ADS[1])
    options = sorted({*range(5), *source.pieces, *network.spell("absent")})
    first = torch.tensor([0])
    scores = network.decoder([source], torch.tensor([options])).step(first, first, first + network.start)
    chances = dict(zip(options, scores[0].exp().tolist(), strict=True))
    assert sum(chances.values()) == pytest.approx(1)
    assert (chances[network.spell("Zorbs")[0]] > 1e-3) == copies
    assert chances[network.spell("absent")[0]] < 1e-9


@pytest.mark.parametrize("backbone", HEADLINE_BACKBONES)
def test_each_model_learns_and_stops_before_it_learns_by_heart(folders, backbone):
    card = read_card(folders / backbone)
    assert (card["kind"], card["titles"], card["steps"][-1]) == ("headline", 48, "headlines")
    assert card["examples"] == {"headlines": 640 if backbone == "flan-t5" else 1280}
    model = load(folders / backbone)
    assert model.perplexity(shop_ads()) < model.perplexity([ad(one.description, "Compare Today") for one in shop_ads()])
    assert model.rewrite(shop_ads()[:1])[0].reason == "Written by the model"


def test_a_saved_model_is_the_model_that_was_trained(tmp_path):
    network = T5(build_tiny_t5(tmp_path / "start", tie_word_embeddings=False)).eval()
    (folder := tmp_path / "saved").mkdir()
    network.save(folder)
    batch = [network.example(ADS[0], "Steel Kettles")]
    assert T5.load(folder).eval()(batch).item() == pytest.approx(network(batch).item())


def test_pretraining_comes_first_and_uses_ads_without_a_headline(tmp_path, tiny_t5):
    ads = [*shop_ads(), ad("Garden lamps for the family.")]
    card = train(lambda: ads, tmp_path / "model", TrainSettings(kind="headline", pretrain=True, pretrained=tiny_t5))
    assert (card["steps"], card["ads"], card["titles"]) == (["pretrained", "ads", "headlines"], 49, 48)
    assert card["examples"] == {"ads": 160, "headlines": 640}


def test_a_glued_name_is_read_as_words(tiny_t5):
    network = T5(tiny_t5)
    assert (network.unglue("gardenchairs"), network.unglue("norvik")) == (["garden", "chairs"], ["norvik"])


def test_what_cannot_be_trained_is_refused_in_a_line(tmp_path):
    with pytest.raises(RewriterError, match=r"at least 10 headlines .* found 1\."):
        train(
            lambda: [ad("Tents.", "Tents"), ad("Pegs."), ad("", "Pegs")], tmp_path / "a", TrainSettings(kind="headline")
        )
    bart = str(build_tiny_language_model(tmp_path / "bart", "bart"))
    with pytest.raises(RewriterError, match="need a T5"):
        train(shop_ads, tmp_path / "b", TrainSettings(kind="headline", pretrained=bart))
    with pytest.raises(RewriterError, match="no headline backbone"):
        TrainSettings(kind="headline", backbone="gpt2")
