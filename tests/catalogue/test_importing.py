import pytest
from django.urls import reverse

from annotations.catalogue import changes, importing, uploads
from annotations.catalogue.browsing import problems_of
from annotations.catalogue.models import Batch, Catalogue, Picture, Product
from annotations.catalogue.removal import PREVIEWS_KEPT, delete_batch, delete_catalogue, delete_forgotten_previews
from annotations.catalogue.uploads import choose_reading, confirm_batch, import_file
from annotations.errors import USER_ERRORS, Refusal
from annotations.jobs.control import cancel_job, retry_job
from annotations.jobs.models import Job
from annotations.jobs.work import Work
from annotations.jobs.worker import work_once
from annotations.leftovers import sweep_leftovers
from tests.catalogue.conftest import named
from tests.feeds.samples import image_of, zip_of

MUGS = "id,title,brand,image,Colour\n001,Red mug,None,red.png,red\n002,Blue mug,NA,blue.png,blue\n"
GERMAN = "Nummer;Titel\n1;Rote Tasse\n"


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def titles(batch):
    return list(batch.products.order_by("pk").values_list("title", flat=True))


def test_products_are_stored_in_file_order_with_their_columns(upload):
    batch = upload(MUGS)

    assert (batch.ready, batch.product_count, batch.attribute_names) == (True, 2, ["Colour"])
    assert list(batch.products.order_by("pk").values_list("sku", "line", "title", "brand", "attributes")) == [
        ("001", 2, "Red mug", "None", {"Colour": "red"}),
        ("002", 3, "Blue mug", "NA", {"Colour": "blue"}),
    ]
    assert batch.file.read() == MUGS.encode()


def test_text_that_troubles_a_database_is_stored_as_it_reads(upload):
    batch = upload('id,title,note\n\\N,"Tab\\t \\ 100%\0 ok","a\tb\n\\u0000 %s"\n')

    assert list(batch.products.values_list("sku", "title", "attributes")) == [
        ("\\N", "Tab\\t \\ 100% ok", {"note": "a\tb\n\\u0000 %s"})
    ]


def test_faulty_rows_and_images_are_listed_by_line_and_the_rest_imported(upload):
    feed = f"{MUGS}003,,,,\n001,Again,,,\n004,Long link,,https://shop.example/{'x' * 3000},\n"
    batch = upload(zip_of({"products.csv": feed, "red.png": image_of(), "blue.png": b"no image"}))

    assert (titles(batch), batch.skipped_count) == (["Red mug", "Blue mug", "Long link"], 2)
    assert list(map(str, problems_of(batch))) == [
        'line 3: no picture from "blue.png": it is not a JPEG, PNG, WebP, AVIF or GIF',
        "line 4 skipped: no title",
        'line 5 skipped: the id "001" is already used on line 2',
        "line 6: the image's link or name is too long, and was left out",
    ]


@pytest.mark.parametrize(
    ("content", "images", "cause"),
    [
        ("", None, "is empty"),
        ("id,title\n", None, "no products"),
        ("id,price\n1,2\n", None, "no title column"),
        (zip_of({"products.csv": MUGS, "../red.png": b""}), None, "escapes"),
        (MUGS, zip_of({"/etc/red.png": b""}), "escapes"),
        (MUGS, image_of(), "not a ZIP of images"),
    ],
    ids=range(6),
)
def test_a_refused_file_leaves_nothing_behind(upload, settings, content, images, cause):
    with pytest.raises(USER_ERRORS, match=cause):
        upload(content, images=images and named(images, "images.zip"))

    assert (Catalogue.objects.count(), Batch.objects.count(), stored_files(settings)) == (0, 0, [])


def test_the_same_file_twice_is_one_batch(upload, settings):
    first = upload(MUGS)

    assert upload(MUGS, name="copy.csv") == first
    assert upload(MUGS, catalogue=first.catalogue) == first
    assert (Catalogue.objects.count(), Product.objects.count(), len(stored_files(settings))) == (1, 2, 1)


def test_confirming_twice_imports_once(admin, run_jobs):
    batch = import_file(user=admin, file=named(MUGS), preview=True)
    stale = Batch.objects.get()

    assert confirm_batch(batch=batch, user=admin).job == confirm_batch(batch=stale, user=admin).job
    assert import_file(user=admin, file=named(MUGS)) == batch
    run_jobs()
    assert Product.objects.count() == 2


def test_going_back_to_an_older_file_is_a_new_batch(upload):
    first = upload(MUGS)
    upload("id,title\n9,Plate\n", catalogue=first.catalogue)

    assert upload(MUGS, catalogue=first.catalogue).changes == {"new": 2, "changed": 0, "gone": 1}


def test_a_new_upload_shows_what_is_new_changed_and_gone(upload, monkeypatch):
    monkeypatch.setattr(changes, "_AT_ONCE", 2)
    first = upload("id,title,a,b\n1,Mug,x,y\n2,Plate,x,y\n3,Bowl,x,y\n4,Fork,x,y\n", catalogue_name="Shop")
    second = upload("b,a,id,title\ny,x,5,Spoon\ny,x,1,Mug\ny,x,2,Big plate\nz,x,3,Bowl\n", catalogue_name="shop")

    assert (first.changes, second.changes) == (None, {"new": 1, "changed": 2, "gone": 1})
    assert list(second.changed_products.order_by("pk").values_list("kind", "sku", "title", "old_title")) == [
        ("new", "5", "Spoon", ""),
        ("changed", "2", "Big plate", "Plate"),
        ("changed", "3", "Bowl", ""),
        ("gone", "4", "Fork", ""),
    ]


def test_an_import_that_is_interrupted_after_every_chunk_stores_each_row_once(admin, upload, run_jobs, monkeypatch):
    catalogue = upload("id,title\n0,Mug 0\nx,Gone\n").catalogue
    monkeypatch.setattr(importing, "_CHUNK_ROWS", 2)
    monkeypatch.setattr(importing, "_WORK_PER_CATCH_UP", 0)
    monkeypatch.setattr(changes, "_AT_ONCE", 2)
    monkeypatch.setattr(Work, "should_yield", lambda work: True)
    rows = "".join(f"{n},Mug {n},{n % 3}.png\n{n},,\n" for n in range(7))
    batch = import_file(user=admin, file=named(f"id,title,image\n{rows}"), catalogue=catalogue)

    work_once("io")
    cancel_job(job=batch.job)
    batch.refresh_from_db()
    assert (batch.ready, batch.products.count(), catalogue.newest_batch() == batch) == (False, 1, False)

    retry_job(job=batch.job)
    run_jobs()
    batch.refresh_from_db()
    assert titles(batch) == [f"Mug {n}" for n in range(7)]
    assert (batch.product_count, batch.skipped_count, batch.problems.count(), batch.images.count()) == (7, 7, 7, 3)
    assert batch.changes == {"new": 6, "changed": 1, "gone": 1}


def test_a_fault_far_into_the_file_fails_the_job_and_another_choice_mends_it(admin, upload, run_jobs, monkeypatch):
    monkeypatch.setattr(uploads, "UNSEEN_SECONDS", 0)
    rows = "".join(f"{n},Tasse {n} {'x' * 99}\n" for n in range(6000))
    batch = upload(f"id,title\n{rows}end,Café\n".encode("cp1252"), choices={"encoding": "utf-8"})

    assert (batch.ready, batch.job.state) == (False, "failed")
    assert "not valid utf-8" in batch.job.error

    choose_reading(batch=batch, choices={})
    confirm_batch(batch=batch, user=admin)
    run_jobs()
    assert (len(titles(batch)), titles(batch)[-1]) == (6001, "Café")


def test_a_mapping_is_remembered_for_the_catalogue_and_for_files_like_it(upload):
    first = upload(GERMAN, choices={"mapping": {"id": "Nummer", "title": "Titel"}})

    assert titles(upload(f"{GERMAN}2;Teller\n", catalogue=first.catalogue)) == ["Rote Tasse", "Teller"]
    assert titles(upload(f"{GERMAN}3;Gabel\n", catalogue_name="Another")) == ["Rote Tasse", "Gabel"]
    assert titles(upload(MUGS, catalogue=first.catalogue)) == ["Red mug", "Blue mug"]


def test_a_remembered_code_page_is_not_forced_on_a_unicode_file(upload):
    catalogue = upload("id,title\n1,Кружка\n".encode("cp1251"), choices={"encoding": "cp1251"}).catalogue

    assert titles(upload("id,title\n1,Чашка\n".encode("cp1251"), catalogue=catalogue)) == ["Чашка"]
    assert titles(upload("id,title\n1,Ложка\n", catalogue=catalogue)) == ["Ложка"]


def test_the_taxonomy_serves_later_uploads(upload):
    feed = "id,title,google_product_category\n1,{},187\n"
    first = upload(feed.format("Boot"), taxonomy=named("# v1\n187 - Apparel > Shoes\n", "taxonomy.txt"))
    second = upload(feed.format("Clog"))
    delete_batch(batch=first)

    assert [batch.products.get().category for batch in (second, upload(feed.format("Mule")))] == ["Apparel > Shoes"] * 2


def test_ads_and_products_do_not_share_a_catalogue(upload):
    ads = "Headline 1,Description 1\nFresh Mugs,Hand-thrown mugs.\n"

    assert upload(ads).catalogue.kind == "headline"
    plain = upload("title,description\nFresh Mugs,Hand-thrown mugs.\n", choices={"kind": "headline"}).catalogue
    assert (plain.kind, titles(upload("description\nNo headline yet.\n", catalogue=plain))) == ("headline", [""])
    with pytest.raises(Refusal, match="holds product titles"):
        upload(ads, catalogue=upload(MUGS).catalogue)


def test_a_feed_comes_from_a_link(admin, shop, run_jobs):
    shop.answers["/feeds/mugs.csv?key=1"] = b"id,title\n1,Mug\n"
    batch = import_file(user=admin, url=f"{shop.url}/feeds/mugs.csv?key=1")
    run_jobs()
    again = import_file(user=admin, url=f"{shop.url}/feeds/mugs.csv?key=1")
    run_jobs()

    again.job.refresh_from_db()
    assert (batch.name, titles(batch), again.catalogue) == ("mugs.csv", ["Mug"], batch.catalogue)
    assert again.job.error == "The link gave the same file as mugs.csv, so there is nothing new to import."


def test_a_link_that_fails_gives_its_reason_and_can_be_retried(admin, shop, run_jobs):
    shop.answers["/feed"] = [(503, {}, b""), b"<!DOCTYPE html><p>Sign in", b"title\nMug\n"]
    batch = import_file(user=admin, url=f"{shop.url}/feed")
    reasons = []
    for _ in range(2):
        run_jobs()
        batch.job.refresh_from_db()
        reasons.append(batch.job.error)
        retry_job(job=batch.job)
    run_jobs()

    assert reasons[0] == "The file could not be fetched: the server answered 503 Service Unavailable."
    assert reasons[1].startswith("The file is a web page")
    assert titles(batch) == ["Mug"]


def test_a_link_to_a_private_address_is_not_followed(admin, shop, run_jobs, settings):
    settings.FETCH_ALLOWED_HOSTS = []
    job = import_file(user=admin, url=f"{shop.url}/feed").job
    run_jobs()

    job.refresh_from_db()
    assert "private address" in job.error
    assert shop.asked == []


def test_a_file_past_the_size_limit_is_refused_unread(upload, monkeypatch):
    monkeypatch.setattr(uploads.limits, "MAX_BYTES", 10)

    with pytest.raises(Refusal, match="is larger than"):
        upload(MUGS)


def test_deleting_removes_rows_and_files_but_not_pictures_that_others_use(upload, settings):
    both = upload(zip_of({"a.csv": MUGS, "red.png": image_of("red"), "blue.png": image_of("blue")}))
    red = upload(zip_of({"b.csv": MUGS, "red.png": image_of("red")}))

    delete_batch(batch=both)
    sweep_leftovers()
    assert (Product.objects.count(), Picture.objects.count(), len(stored_files(settings))) == (2, 1, 1 + 3)
    delete_catalogue(catalogue=red.catalogue)
    sweep_leftovers()
    assert (Catalogue.objects.get(), Product.objects.count(), stored_files(settings)) == (both.catalogue, 0, [])


def test_a_catalogue_outlives_a_refused_upload_and_its_last_batch(upload, client_of, admin):
    catalogue = Catalogue.objects.create(name="Shop")
    with pytest.raises(USER_ERRORS):
        upload("", catalogue=catalogue)
    delete_batch(batch=upload(MUGS, catalogue_name="Mugs"))
    assert client_of(admin).get("/products/").text.count("It holds no files.") == 2

    client_of(admin).post(f"/catalogues/{catalogue.pk}/delete/")
    assert Catalogue.objects.get().name == "Mugs"


def test_previews_that_nobody_confirms_are_deleted(admin, upload):
    kept = upload(MUGS)
    import_file(user=admin, file=named(GERMAN), preview=True)
    Batch.objects.update(created_at=kept.created_at - PREVIEWS_KEPT)
    fresh = import_file(user=admin, file=named("title\nMug\n"), preview=True)

    delete_forgotten_previews()
    assert set(Batch.objects.all()) == {kept, fresh}


def test_an_old_upload_that_goes_back_to_its_preview_is_kept(admin, client_of, run_jobs):
    batch = import_file(user=admin, file=named(MUGS))
    cancel_job(job=batch.job)
    Batch.objects.update(created_at=batch.created_at - PREVIEWS_KEPT)
    Job.objects.update(queued_at=batch.created_at - PREVIEWS_KEPT)
    client_of(admin).post(reverse("catalogue:reopen", args=[batch.pk]))
    delete_forgotten_previews()
    assert not Batch.objects.get().confirmed

    retry_job(job=batch.job)  # from the list of jobs; it finds nothing to do
    run_jobs()
    delete_forgotten_previews()
    assert Batch.objects.get().file
