from itertools import product

import pytest
from hypothesis import settings

from rewriter import Product
from rewriter.settings import TrainSettings
from rewriter.training import train
from tests.rewriter.tiny import build_tiny_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shop():
    """Eighty titles, each in the order brand, colour, material, product."""
    parts = product(("Norvik", "Alto", "Kesh", "Ruma", "Tovi"), ("Black", "Red"), ("Steel", "Cotton"))
    kinds = ("Water Bottle", "Phone Case", "Lamp", "Shoes")
    return [Product(f"{' '.join(words)} {kind}", words[0], kind) for words in parts for kind in kinds]


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return str(build_tiny_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture(scope="session")
def pointer_folder(tmp_path_factory, tiny_encoder, shop):
    folder = tmp_path_factory.mktemp("models") / "pointer"
    train(lambda: shop, folder, TrainSettings(minutes=0.02, pretrained=tiny_encoder))
    return folder
