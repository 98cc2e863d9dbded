"""The main job in a real browser, with `up`'s real workers, on the database and broker that the suite runs on."""

import pytest
from django.db import connection

from annotations.welcome.sample_products import sample_products
from benchmarks.harness import installation, up
from benchmarks.journey import walk
from tests.cast import csv_of
from tests.feeds.samples import image_of, zip_of
from tests.rewriter.tiny import build_tiny_encoder


@pytest.mark.browser
@pytest.mark.database
def test_upload_train_generate_vote_and_report(browser, tmp_path):
    products = list(sample_products())[:16]
    (file := tmp_path / "products.csv").write_bytes(csv_of(products))
    (images := tmp_path / "images.zip").write_bytes(zip_of({product["image"]: image_of() for product in products}))
    with installation(postgres=connection.vendor == "postgresql") as environment:
        environment["TITLELAB_PRETRAINED_MODEL"] = str(build_tiny_encoder(tmp_path / "encoder"))
        with up(environment) as server:
            result = walk(browser, server, file=file, images=images, minutes=0.05)
    assert result["products"] == 16
    assert sum(result["changed_pairs"].values()) >= 8
