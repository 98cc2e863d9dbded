import csv
import io
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from django.core.files.base import ContentFile
from django.test import Client

from annotations.catalogue.models import Catalogue
from annotations.catalogue.removal import delete_batch, delete_catalogue
from annotations.errors import Refusal
from annotations.experiments.lifecycle import create_experiment, move_experiment
from annotations.generation.runs import start_run, untrained_generator
from annotations.leftovers import sweep_leftovers
from annotations.publishing.approving import decide, withdraw
from annotations.publishing.ids import upload_ids
from annotations.publishing.models import Decision, Entry
from annotations.publishing.proposals import Review
from annotations.publishing.releases import Readiness, delete_release, readiness
from tests.cast import csv_of, finish_jobs, make_run, rows
from tests.publishing.conftest import file_of

PLAIN = "id,title,price,new\na,Blue Kettle,1,Kettle Blue\nb,Red Mug,2,Mug Red\nc,Oak Tray,3,Tray Oak\n"
MERCHANT = "id\ttitle\tlink\timage_link\tnew\r\na\tBlue Kettle\tx\t\tKettle Blue\r\nb\tRed Mug\ty\t\tMug Red\r\n"
SHOPIFY = (
    "Handle,Title,Option1 Name,Option1 Value,Variant SKU,new\n"
    "kettle,Blue Kettle,Size,Small,K-S,Kettle Blue\nkettle,,,Large,K-L,\nmug,Red Mug,Title,Default Title,M,Mug Red\n"
)


def test_supplemental_feeds_follow_merchant_centers_escaping(shop):
    release = shop.upload(PLAIN).approve({"a": '=Kettle 12" <Blue> & Co', "c": None}).publish()
    assert file_of(release, "supplemental.tsv").decode() == (
        'id\tstructured_title\na\ttrained_algorithmic_media:"=Kettle 12"" <Blue> & Co"\n'
        'c\ttrained_algorithmic_media:"Tray Oak"\n'
    )
    item = ElementTree.fromstring(file_of(release, "supplemental.xml")).find("channel/item")
    google = "{http://base.google.com/ns/1.0}"
    assert [(each.tag.removeprefix(google), each.text) for each in item.iter() if each.text] == [
        ("id", "a"),
        ("digital_source_type", "trained_algorithmic_media"),
        ("content", '=Kettle 12" <Blue> & Co'),
    ]
    record = next(csv.DictReader(io.StringIO(file_of(release, "record.csv").decode("utf-8-sig"))))
    assert (record["title"], record["approved_by"]) == ("'=Kettle 12\" <Blue> & Co", "admin")


def test_a_feed_url_serves_the_live_release_until_it_is_revoked(shop, admin, researcher, api_of):
    api, first = api_of(admin), shop.upload(PLAIN).approve({"a": None}).publish()
    before = file_of(first, "supplemental.tsv")
    given = {"catalogue": shop.catalogue.pk, "file": "supplemental.tsv"}
    feed_url = api.post("/api/feed-urls/", given).json()
    path = urlsplit(feed_url["url"]).path

    shop.approve({"a": "Kettle", "b": None})
    assert Client().get(path).getvalue() == before
    second = api.post("/api/releases/", {"catalogue": shop.catalogue.pk, "name": "Second"}).json()
    finish_jobs()
    assert b"Mug Red" in Client().get(path).getvalue()
    assert api.delete(f"/api/releases/{second['id']}/").status_code == 400
    assert api.post(f"/api/releases/{first.pk}/restore/").json()["live"]
    assert Client().get(path).getvalue() == before

    assert path.split("/")[2] not in api_of(researcher).get("/api/feed-urls/").content.decode()
    assert api.post("/api/feed-urls/", given | {"file": "record.csv"}).status_code == 400
    assert api.post("/api/releases/", {"catalogue": shop.catalogue.pk, "name": "second "}).status_code == 400
    api.delete(f"/api/feed-urls/{feed_url['id']}/")
    assert Client().get(path).status_code == 404


def test_a_stale_rewrite_is_left_out_but_our_own_title_coming_back_is_not(shop):
    old = shop.upload(PLAIN).approve({"a": None, "b": None, "c": None}).publish()
    newer = "id,title,price,new\na,Kettle Blue,7,\nb,Green Mug,8,\n"
    shop.upload(newer)
    assert readiness(shop.catalogue) == Readiness(approved=3, publishable=1, matched=None)
    for release in (old, shop.publish()):
        assert file_of(release, "supplemental.tsv").splitlines()[1:] == [b'a\ttrained_algorithmic_media:"Kettle Blue"']
        assert file_of(release, "own-file").decode() == newer
    assert len(file_of(old, "record.csv").splitlines()) == 4


def test_titles_can_be_taken_down_after_their_release_is_deleted(shop, admin):
    with pytest.raises(Refusal, match="nothing to publish"):
        shop.upload(PLAIN).publish()
    delete_release(release=shop.approve({"a": None}).publish(), user=admin)
    shop.upload(PLAIN.replace("Blue Kettle", "Kettle Blue"))
    withdraw(decision=Decision.objects.get(), user=admin)
    assert b"a,Blue Kettle,1" in file_of(shop.publish(), "own-file")


def test_restoring_undoes_later_titles_that_came_back_in_an_upload(shop):
    first = shop.upload(MERCHANT, "feed.tsv").approve({"a": None}).publish()
    second = shop.approve({"a": "Kettle, Blue", "b": None}).publish()
    assert file_of(second, "own-file-plain").decode() == MERCHANT.replace("Blue Kettle", "Kettle, Blue").replace(
        "Red Mug", "Mug Red"
    )
    shop.upload(file_of(second, "own-file"), "feed.tsv")

    assert file_of(first, "own-file").decode() == (
        "id\ttitle\tlink\timage_link\tnew\tstructured_title\r\n"
        'a\t\tx\t\tKettle Blue\ttrained_algorithmic_media:"Kettle Blue"\r\nb\tRed Mug\ty\t\tMug Red\t\r\n'
    )


def test_a_rewrite_of_our_own_title_remembers_the_merchants(shop):
    empty_handed = shop.upload(PLAIN).approve({"b": None}).publish()
    shop.approve({"a": None}).publish()
    shop.upload(PLAIN.replace("Blue Kettle,1,Kettle Blue", "Kettle Blue,1,Kettle - Blue")).approve(
        {"a": None}
    ).publish()
    shop.upload(PLAIN.replace("Blue Kettle", "Kettle - Blue"))
    assert b"a,Blue Kettle,1" in file_of(empty_handed, "own-file")


@pytest.mark.parametrize(
    ("ids", "suffix"),
    [
        ("shop_id,platform_id\nKettle,shopify_US_1_1\nkettle,shopify_US_1_2\ngone,x\n", ""),
        ("id;Platform ID\nK-S;shopify_US_1_1\nK-L;shopify_US_1_2\ngone;x\n", ""),
        (
            "id\ttitle\tlink\nshopify_US_1_1\tBlue Kettle\thttps://shop.example/products/kettle?variant=1\n"
            "shopify_US_1_2\tBlue Kettle - Large\thttps://shop.example/products/kettle?variant=2\nx\tPan\t\n",
            " - Large",
        ),
    ],
)
def test_a_shop_export_needs_the_platforms_ids_for_a_supplemental_feed(shop, admin, api_of, ids, suffix):
    release = shop.upload(SHOPIFY).approve({"kettle": None, "mug": None}).publish()
    with pytest.raises(Refusal, match="would match nothing"):
        file_of(release, "supplemental.tsv")
    address = f"/api/catalogues/{shop.catalogue.pk}/"
    found = api_of(admin).post(address + "platform-ids/", {"file": ContentFile(ids, name="ids.txt")}).json()
    assert (found["rows"], found["matched"], found["unmatched"]) == (3, 2, ["x"])
    assert api_of(admin).get(address + "readiness/").json()["matched"] == 1
    assert file_of(release, "supplemental.tsv").decode().splitlines()[1:] == [
        'shopify_US_1_1\ttrained_algorithmic_media:"Kettle Blue"',
        f'shopify_US_1_2\ttrained_algorithmic_media:"Kettle Blue{suffix}"',
    ]


def test_woocommerces_plugin_ids_are_matched_and_a_foreign_file_is_refused(shop, admin):
    shop.upload("ID,Type,SKU,Name,Parent\n741,simple,tee,Tee,\n742,simple,cap,Cap,\n")
    found = upload_ids(catalogue=shop.catalogue, file=ContentFile(b"id\ngla_741\ncap\n", name="f"), user=admin)
    assert dict(found.ids.values_list("value", "sku")) == {"gla_741": "741", "cap": "742"}
    with pytest.raises(Refusal, match="No row matches"):
        upload_ids(catalogue=shop.catalogue, file=ContentFile(b"id\n9\n", name="f"), user=admin)
    assert shop.catalogue.id_maps.get() == found


def test_a_release_keeps_its_catalogue_but_the_sample_can_be_removed(shop, admin):
    shop.upload(csv_of(rows(4))).approve({"p0": None, "p1": None}).publish()
    experiment = create_experiment(catalogue=shop.catalogue, name="Test", user=admin)
    finish_jobs()
    move_experiment(experiment=experiment, stage="first", user=admin)
    with pytest.raises(Refusal, match="Release 1"):
        delete_batch(batch=shop.batch)
    Catalogue.objects.update(is_sample=True)
    delete_catalogue(catalogue=shop.catalogue)
    sweep_leftovers()
    assert not Entry.objects.exists()
    assert not Decision.objects.exists()


def test_approved_headlines_export_for_ads_editor(shop, admin):
    shop.upload(
        "Campaign,Ad group,Final URL,Headline 1,Headline 2,Headline 3,Description 1,Description 2,new\n"
        "Tea,Kettles,https://tea.example,Old One,Steel Kettles,,"
        "Steel kettles for tea lovers.,Order today.,Kettles for Tea\n"
    )
    review, sku = Review(make_run(shop.batch)), shop.batch.products.get().sku
    with pytest.raises(Refusal, match="limit is 30"):
        decide(review=review, sku=sku, action="approve", texts=["x" * 31], user=admin)
    review.run.rewrites.update(runners_up=["Steel Kettles", "Kettles for Tea Lovers", "Free Shipping"])
    decide(review=review, sku=sku, action="approve", user=admin)

    (ad,) = csv.DictReader(io.StringIO(file_of(shop.publish(), "ads-editor.csv").decode("utf-8-sig")))
    assert {name: cell for name, cell in ad.items() if cell} == {
        "Campaign": "Tea",
        "Ad group": "Kettles",
        "Ad type": "Responsive search ad",
        "Headline 1": "Kettles for Tea",
        "Headline 2": "Steel Kettles",
        "Headline 3": "Kettles for Tea Lovers",
        "Description 1": "Steel kettles for tea lovers.",
        "Description 2": "Order today.",
        "Final URL": "https://tea.example",
        "Headline 1#Original": "Old One",
        "Headline 2#Original": "Steel Kettles",
    }


def test_an_ad_without_a_headline_gets_its_first(shop, admin):
    shop.upload("Headline,Description,Display URL\n,Steel kettles for tea lovers.,tea.example\n")
    run = start_run(batch=shop.batch, generator=untrained_generator(batch=shop.batch, method="rules"), user=admin)
    finish_jobs()
    run.refresh_from_db()
    decide(review=Review(run), sku=shop.batch.products.get().sku, action="approve", user=admin)
    (ad,) = csv.DictReader(io.StringIO(file_of(shop.publish(), "ads-editor.csv").decode("utf-8-sig")))
    assert (ad["Headline 1"], ad["Headline 1#Original"]) == (run.rewrites.get().text, "")
    assert ad["Description 1"] == "Steel kettles for tea lovers."


@pytest.mark.parametrize("tested", [False, True])
def test_a_catalogue_that_has_published_can_be_deleted_step_by_step(shop, admin, api_of, client_of, tested):
    api, release = api_of(admin), shop.upload(csv_of(rows(40))).approve({f"p{at}": None for at in range(40)}).publish()
    if tested:
        experiment = create_experiment(catalogue=shop.catalogue, name="Spring", user=admin)
        finish_jobs()
        experiment.refresh_from_db()
        move_experiment(experiment=experiment, stage="first", user=admin)
        assert "is running" in api.delete(f"/api/releases/{experiment.first_id}/").json()["detail"]
        move_experiment(experiment=experiment, stage="ended", user=admin)
        assert api.delete(f"/api/experiments/{experiment.pk}/").status_code == 204
        release = shop.catalogue.releases.get(live=True)
    assert "Delete this release" in client_of(admin).get(release.get_absolute_url()).text
    feed_url = api.post("/api/feed-urls/", {"catalogue": shop.catalogue.pk, "file": "supplemental.tsv"}).json()
    assert "Revoke them" in api.delete(f"/api/releases/{release.pk}/").json()["detail"]
    releases = [f"releases/{each.pk}" for each in shop.catalogue.releases.all()]
    for path in (f"feed-urls/{feed_url['id']}", *releases, f"catalogues/{shop.catalogue.pk}"):
        assert api.delete(f"/api/{path}/").status_code == 204
    assert not Catalogue.objects.exists()
