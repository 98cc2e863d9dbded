import csv
import io

import pytest

from annotations import paging
from annotations.catalogue import browsing
from annotations.catalogue.models import Batch, Product
from annotations.leftovers import sweep_leftovers
from tests.catalogue.conftest import named
from tests.feeds.samples import image_of, xlsx_of, zip_of

MUGS = "id,title,brand,image\n" + "".join(f"m{n},Große Tasse {n},Acme,red.png\n" for n in range(5)) + "=1+1,,,\n"


def test_an_upload_is_previewed_and_imported_only_when_confirmed(client_of, admin, researcher, run_jobs):
    client = client_of(admin)
    preview = client.post("/products/upload/", {"file": named(MUGS)}, follow=True)
    run_jobs()
    batch = Batch.objects.get()
    assert "Import 5 products" in preview.text
    assert "No title" in preview.text
    assert "An admin has yet to" in client_of(researcher).get(batch.get_absolute_url()).text
    assert Product.objects.count() == 0

    shown = {name: field.initial or "" for name, field in preview.context["form"].fields.items()}
    waiting = client.post(f"/batches/{batch.pk}/reading/", shown | {"confirm": ""}, follow=True)
    assert "Importing products.csv" in waiting.text
    run_jobs()
    assert "Große Tasse 4" in client_of(researcher).get(batch.get_absolute_url()).text


def test_a_refused_file_is_explained_on_the_upload_page(client_of, admin):
    for data, cause in (
        ({"file": named("")}, "The file is empty."),
        ({}, "Give either a file or a link"),
        ({"url": "ftp://shop.example/feed"}, "starts with https://"),
    ):
        response = client_of(admin).post("/products/upload/", data)
        assert (response.status_code, cause in response.text) == (400, True)


def test_pages_follow_one_another_both_ways(upload, client_of, researcher, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    batch, client = upload(MUGS), client_of(researcher)

    def window(**query):
        found = client.get(batch.get_absolute_url(), query).context["window"]
        return [product.sku for product in found.rows], found.before, found.after

    first = window()
    second = window(after=first[2])
    last = window(after=second[2])
    assert [page[0] for page in (first, second, last)] == [["m0", "m1"], ["m2", "m3"], ["m4"]]
    assert (first[1], last[2]) == (None, None)
    assert (window(before=last[1]), window(before=second[1]), window(after="9" * 30)) == (second, first, first)


@pytest.mark.parametrize(("text", "found"), [("3 GROSSE acme", ["m3"]), ("M1", ["m1"]), ("%", []), ("\0_", [])])
def test_search_takes_every_word_in_any_case(upload, text, found):
    upload("id,title\nm3,Große Acme\n", catalogue_name="Another")

    assert [product.sku for product in browsing.search_products(upload(MUGS), text)] == found


def test_the_problems_and_the_original_can_be_downloaded(upload, client_of, researcher):
    batch, client = upload(MUGS), client_of(researcher)
    problems = client.get(f"/batches/{batch.pk}/problems.csv").getvalue().decode("utf-8-sig")

    assert list(csv.reader(io.StringIO(problems))) == [
        ["line", "outcome", "reason"],
        ["2", "imported", 'no picture from "red.png": it is a file name, and no ZIP of images came'],
        ["7", "skipped", "no title"],
    ]
    assert client.get(f"/batches/{batch.pk}/original/").getvalue() == MUGS.encode()


def test_changes_are_listed_and_a_feed_stays_text(upload, client_of, admin):
    first = upload("id,title\n1,Mug\n")
    second = upload("id,title\n1,<script>x</script> mug\n", catalogue=first.catalogue)
    pages = [client_of(admin).get(f"/batches/{second.pk}/{path}").text for path in ("", "changes/changed/")]

    assert all("&lt;script&gt;x" in page for page in pages)
    assert "0 new, 1 changed, 0 gone" in client_of(admin).get("/products/").text


def test_the_api_imports_in_one_call(api_of, admin, researcher, run_jobs):
    files = {"file": named(MUGS), "images": named(zip_of({"red.png": image_of()}), "images.zip")}
    created = api_of(admin).post("/api/batches/", files | {"catalogue_name": "Mugs"})
    api, url = api_of(researcher), f"/api/batches/{created.data['id']}/"
    assert (created.status_code, api.get(f"{url}products/").status_code) == (201, 400)
    run_jobs()

    batch = api.get(url).data
    assert (batch["ready"], batch["product_count"], batch["images"]["ready"]) == (True, 5, 1)
    page = api.get(api.get(f"{url}products/?page_size=3").data["next"]).data
    assert [product["sku"] for product in page["results"]] == ["m3", "m4"]
    assert api.get(page["results"][0]["picture"])["Content-Type"] == "image/jpeg"
    assert api.get(f"{url}problems/").data["results"] == [{"line": 7, "reason": "no title", "skipped": True}]
    assert api.get(f"{url}images/?state=failed").data["results"] == []
    assert api.delete(url).status_code == 403
    assert api_of(admin).delete(url).status_code == 204
    sweep_leftovers()
    assert not Product.objects.exists()


def test_the_api_previews_corrects_and_confirms(api_of, admin, run_jobs):
    api, german = api_of(admin), "Nr;Titel\n1;Tasse\n"
    refused = api.post("/api/batches/", {"file": named(german)})
    assert (refused.status_code, "no title column" in refused.data["detail"]) == (400, True)
    assert api.post("/api/batches/", {"file": named(german), "mapping": "[1]"}).status_code == 400

    waiting = api.post("/api/batches/", {"file": named(german), "preview": True}).data
    url = f"/api/batches/{waiting['id']}/"
    assert (waiting["preview"]["headers"], api.post(f"{url}confirm/").status_code) == (["Nr", "Titel"], 400)
    corrected = api.post(f"{url}reading/", {"mapping": {"id": "Nr", "title": "Titel"}}, format="json").data
    assert corrected["preview"]["first"][0]["title"] == "Tasse"

    api.post(f"{url}confirm/")
    run_jobs()
    assert api.get(f"{url}products/").data["results"][0]["sku"] == "1"
    assert api.post(f"{url}reading/", {}, format="json").status_code == 400


@pytest.mark.browser
def test_an_admin_corrects_sheet_and_columns_in_a_browser(page_of, admin, shop, run_jobs):
    shop.answers["/1.png"] = image_of(size=(200, 100))
    book = xlsx_of(Alt=[["name"], ["Nichts"]], Waren=[["Nr", "Titel", "Bild"], ["007", "Tasse", f"{shop.url}/1.png"]])
    page, asked = page_of(admin), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/products/upload/")
    page.get_by_label("Product file").set_input_files({"name": "waren.xlsx", "mimeType": "", "buffer": book})
    page.get_by_role("button", name="Preview").click()
    for choices in ({"Sheet": "Waren"}, {"Title": "Titel", "Id": "Nr", "Image": "Bild"}):
        for label, column in choices.items():
            page.get_by_label(label, exact=True).select_option(column)
        with page.expect_navigation():
            page.get_by_role("button", name="Update the preview").click()

    assert page.locator("img.thumb").evaluate("image => image.naturalWidth") == 112
    page.get_by_role("button", name="Import 1 product").click()
    page.get_by_role("progressbar").wait_for()
    run_jobs()
    page.get_by_alt_text("Picture of 007").wait_for()
    assert not [url for url in asked if url.startswith(shop.url)]
