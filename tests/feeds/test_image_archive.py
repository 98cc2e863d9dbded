import pytest

from annotations.feeds.image_archive import open_images
from tests.feeds.samples import zip_of

PHOTOS = ["export/feed.csv", "export/photos/Cafe\u0301.JPG", "export/photos/a/main.jpg", "export/photos/b/main.jpg"]


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("café.jpg", 1),
        ("café", 1),
        ("C:\\Pictures\\Café.jpg", 1),
        ("https://shop.example/media/caf%C3%A9.jpg?v=2", 1),
        ("./photos/a/main.jpg", 2),
        ("images/b/main.jpg", 3),
        ("main.jpg", None),
        ("c/main.jpg", None),
        ("café.png", None),
        ("feed.csv", None),
    ],
)
def test_an_image_is_found_by_the_end_of_its_path_and_never_guessed(file_of, source, found):
    with open_images(file_of(zip_of(dict.fromkeys(PHOTOS, b"")))) as archive:
        entry = archive.find(source)

    assert (entry and PHOTOS.index(entry.filename)) == found
