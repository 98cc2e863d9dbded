"""The main job in a real browser, with `up`'s real workers, on the database and broker that the suite runs on."""

import pytest
from django.db import connection

from benchmarks.harness import installation, up
from benchmarks.journey import link_of, walk_sample
from tests.rewriter.tiny import build_tiny_encoder


@pytest.mark.browser
@pytest.mark.database
def test_upload_train_generate_vote_and_report(browser, tmp_path):
    with installation(postgres=connection.vendor == "postgresql") as environment:
        environment["TITLELAB_PRETRAINED_MODEL"] = str(build_tiny_encoder(tmp_path / "encoder"))
        with up(environment) as server:
            result = walk_sample(browser, link_of(server), tmp_path)
    assert result["products"] == 16
    assert sum(result["changed_pairs"].values()) >= 8
