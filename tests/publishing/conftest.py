import pytest
from django.core.files.base import ContentFile

from annotations.catalogue.uploads import import_file
from annotations.publishing.approving import decide
from annotations.publishing.files import download
from annotations.publishing.proposals import Review
from annotations.publishing.releases import publish
from tests.cast import finish_jobs, make_run


class Shop:
    """A catalogue that takes uploads, and publishes the titles that a test names."""

    def __init__(self, admin):
        self.admin, self.catalogue = admin, None

    def upload(self, content, name="products.csv"):
        file = ContentFile(content.encode() if isinstance(content, str) else content, name=name)
        self.batch = import_file(user=self.admin, file=file, catalogue=self.catalogue)
        finish_jobs()
        self.batch.refresh_from_db()
        assert self.batch.ready, self.batch.job.error
        self.catalogue = self.batch.catalogue
        return self

    def approve(self, titles, column="new"):
        """By id. A title of None approves the column's own."""
        review = Review(make_run(self.batch, column))
        for sku, title in titles.items():
            decide(review=review, sku=sku, action="approve", texts=[title] if title else [], user=self.admin)
        return self

    def publish(self):
        name = f"Release {self.catalogue.releases.count() + 1}"
        release = publish(catalogue=self.catalogue, name=name, user=self.admin)
        finish_jobs()
        release.refresh_from_db()
        assert release.live, release.job.error
        return release


@pytest.fixture
def shop(admin):
    return Shop(admin)


def file_of(release, name):
    with download(release=release, name=name).file_to_stream as file:
        return file.read()
