import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.catalogue.uploads import import_file
from tests.fetching.server import running_shop


def named(content, name="products.csv"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


@pytest.fixture
def upload(admin, run_jobs):
    """`upload(content, **arguments)` is the batch once every job has run."""

    def make(content, name="products.csv", **arguments):
        batch = import_file(user=admin, file=named(content, name), **arguments)
        run_jobs()
        batch.refresh_from_db()
        return batch

    return make


@pytest.fixture
def shop(settings):
    """A server on loopback that the operator has allowed, with downloads on."""
    with running_shop() as server:
        settings.FETCH_IMAGES, settings.FETCH_ALLOWED_HOSTS = True, [server.host]
        yield server
