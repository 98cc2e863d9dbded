import pytest

from annotations.generation.training import add_model
from rewriter import Product
from rewriter.settings import TrainSettings
from rewriter.training import train
from rewriter.training.titles import TitleCourse
from tests.cast import make_batch
from tests.learning.shop import products
from tests.rewriter.tiny import build_tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(build_tiny_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, encoder):
    """A tiny real model that can tell the shop's product types. It trains by count, so a busy machine gets the same."""
    titles = [Product(row["title"], row["brand"], row["category"]) for row in products()]
    folder = tmp_path_factory.mktemp("models") / "tiny"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(TitleCourse, "most_examples", 6000)
        train(lambda: titles, folder, TrainSettings(minutes=60, pretrained=encoder))
    return folder


@pytest.fixture
def batch(db):
    return make_batch(products())


@pytest.fixture
def model(batch, model_folder):
    """Trained on `batch`."""
    generator = add_model(folder=model_folder, name="Old")
    generator.batches.set([batch])
    return generator
