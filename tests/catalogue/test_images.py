import io
import random
import struct
import zlib

import pytest
from PIL import Image

from annotations.catalogue import images
from annotations.catalogue.imaging import ImageError, web_copies
from annotations.catalogue.models import Picture
from annotations.catalogue.pictures import picture_response
from annotations.catalogue.uploads import import_file
from annotations.errors import Refusal
from annotations.jobs.worker import work_once
from tests.catalogue.conftest import named
from tests.feeds.samples import image_of, zip_of

RED, WHITE, GREY = (255, 0, 0), (255, 255, 255), (128, 128, 128)
KINDS = ["JPEG", "PNG", "WEBP", "AVIF", "GIF"]


def shown(data, size="card"):
    return Image.open(io.BytesIO(web_copies(data)[size]))


def feed_of(*sources):
    return "id,title,image\n" + "".join(f"{n},Mug {n},{source}\n" for n, source in enumerate(sources))


def outcomes(batch):
    return list(batch.images.order_by("pk").values_list("state", "error"))


@pytest.mark.parametrize(
    ("data", "colour"),
    [
        *((image_of("red", kind), RED) for kind in KINDS),
        (image_of((0, 255, 255, 0), "JPEG", mode="CMYK"), RED),
        (image_of((0, 0, 0, 0), mode="RGBA"), WHITE),
        (image_of((0, 128), mode="LA"), GREY),
        (image_of(0, "GIF", mode="P", transparency=0), WHITE),
        (image_of(2**15, mode="I;16"), GREY),
        (image_of("red", "JPEG", icc_profile=b"not a profile"), RED),
    ],
    ids=[*KINDS, "cmyk", "clear", "half clear", "clear gif", "16 bits", "broken profile"],
)
def test_every_kind_of_image_keeps_its_look(data, colour):
    assert shown(data).getpixel((5, 5)) == pytest.approx(colour, abs=6)


def test_a_photo_is_turned_upright_shrunk_and_stripped_of_metadata():
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was on its side
    photo = image_of(kind="JPEG", size=(3000, 1500), exif=exif)

    assert [shown(photo, size).size for size in ("large", "card", "thumb")] == [(600, 1200), (280, 560), (56, 112)]
    assert not shown(photo).getexif()


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_an_image_bomb_is_refused_from_its_header(side):
    png = image_of()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]

    with pytest.raises(ImageError, match="more than 64 megapixels"):
        web_copies(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_image_gives_copies_or_a_reason(kind):
    rng, refused = random.Random(kind), 0
    for _ in range(40):
        data = bytearray(image_of(kind=kind))
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(4)
        try:
            web_copies(bytes(data[: rng.choice([len(data), len(data) // 2])]))
        except ImageError:
            refused += 1

    assert 0 < refused < 40


def test_images_come_from_a_zip_and_equal_ones_are_stored_once(upload):
    files = {"pics/A.PNG": image_of("red"), "pics/b.png": image_of("red"), "pics/3.png": image_of("blue")}
    batch = upload(feed_of("a.png", "b.png", "a.png", "", "c.png"), images=named(zip_of(files), "pics.zip"))

    assert outcomes(batch) == [("ready", "")] * 3 + [("failed", "it is not in the ZIP")]
    assert Picture.objects.count() == 2
    by_id = picture_response(batch.images.get(source=batch.products.get(sku="3").image).picture_id, "thumb")
    assert Image.open(io.BytesIO(by_id.content)).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=6)


def test_links_are_fetched_and_passing_faults_retried(upload, shop, admin, run_jobs, monkeypatch):
    monkeypatch.setattr(images, "RETRY_WAITS", (0, 0))
    busy = (503, {}, b"")
    shop.answers |= {"/ok": image_of(), "/flaky": [busy, image_of()], "/down": busy, "/page": b"<html>Our shop"}
    batch = upload(feed_of(*(f"{shop.url}/{name}" for name in ("ok", "flaky", "down", "gone", "page"))))

    assert outcomes(batch) == [
        ("ready", ""),
        ("ready", ""),
        ("failed", "the server answered 503 Service Unavailable"),
        ("failed", "the server answered 404 Not Found"),
        ("failed", "it is a web page, not an image"),
    ]
    assert [shop.asked.count(f"/{name}") for name in ("ok", "flaky", "down", "gone")] == [1, 2, 3, 1]

    shop.answers["/gone"] = image_of("blue")
    images.retry_images(batch=batch, user=admin)
    with pytest.raises(Refusal, match="still being prepared"):
        images.retry_images(batch=batch, user=admin)
    run_jobs()
    assert (outcomes(batch)[3], shop.asked.count("/ok")) == (("ready", ""), 1)


def test_a_batch_is_ready_before_its_images_and_needed_ones_come_first(shop, admin, run_jobs, monkeypatch):
    monkeypatch.setattr(images, "_ROUND", 1)
    batch = import_file(user=admin, file=named(feed_of(*(f"{shop.url}/{n}" for n in range(4)))))
    work_once("io")
    batch.refresh_from_db()
    assert (batch.ready, shop.asked) == (True, [])

    images.fetch_first(image_ids=[batch.images.get(source=f"{shop.url}/2").pk])
    run_jobs()
    assert shop.asked == ["/2", "/0", "/1", "/3"]


def test_nothing_is_fetched_while_downloads_are_off(upload, shop, settings, admin, run_jobs, client_of):
    shop.answers["/a"] = image_of()
    settings.FETCH_IMAGES = False
    waiting = import_file(user=admin, file=named(feed_of(f"{shop.url}/a")), preview=True)
    assert client_of(admin).get(f"/batches/{waiting.pk}/preview/0.jpg").url.endswith("no-picture.svg")
    batch = upload(feed_of(f"{shop.url}/a"))
    assert (outcomes(batch), shop.asked) == ([("off", "")], [])

    settings.FETCH_IMAGES = True
    images.retry_images(batch=batch, user=admin)
    run_jobs()
    assert outcomes(batch) == [("ready", "")]


def test_a_link_to_a_private_address_fails_its_image_alone(upload, shop, settings):
    settings.FETCH_ALLOWED_HOSTS = []
    batch = upload(feed_of(f"{shop.url}/a"))

    assert "private address" in outcomes(batch)[0][1]
    assert (batch.product_count, shop.asked) == (1, [])
