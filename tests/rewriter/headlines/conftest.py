import pytest

from rewriter import load
from rewriter.settings import HEADLINE_BACKBONES, TrainSettings
from rewriter.training import train
from tests.rewriter.headlines.ads import build_tiny_t5, shop_ads


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return build_tiny_t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture(scope="session")
def folders(tmp_path_factory, tiny_t5):
    """A model of each backbone. So few ads end the training long before its time is up."""
    models = tmp_path_factory.mktemp("models")
    for backbone in HEADLINE_BACKBONES:
        start = tiny_t5 if backbone == "flan-t5" else None
        train(shop_ads, models / backbone, TrainSettings(kind="headline", backbone=backbone, pretrained=start))
    return models


@pytest.fixture(scope="session", params=["rules", *HEADLINE_BACKBONES])
def generator(request):
    if request.param == "rules":
        return load("rules", kind="headline")
    return load(request.getfixturevalue("folders") / request.param)
