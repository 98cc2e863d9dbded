import csv
import io
from xml.etree import ElementTree

import pytest
from django.core.files.base import ContentFile

from annotations.errors import Refusal
from annotations.experiments.lifecycle import create_experiment
from annotations.experiments.models import Experiment, Report
from annotations.publishing.ids import upload_ids
from annotations.publishing.models import Release
from tests.cast import csv_of, finish_jobs, rows
from tests.publishing.conftest import Shop, file_of

PRODUCTS = [each | {"group": f"g{n // 2}", "custom_label_4": "sale"} for n, each in enumerate(rows(44))]


@pytest.fixture
def shop(admin):
    """One variant of each of the first 20 groups has an approved title."""
    return Shop(admin).upload(csv_of(PRODUCTS)).approve({f"p{n}": None for n in range(0, 40, 2)})


def table_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def report_of(groups, lift):
    lines = [f"{row['id']},1000,{lift if row['group'] == 'test' else 100},50.00,2" for row in groups]
    return ContentFile("\n".join(["Item ID,Impr.,Clicks,Cost,Conversions", *lines, "other,1,1,1,1"]), name="ads.csv")


def test_an_experiment_from_split_to_table_5(shop, admin, researcher, api_of, settings):
    api = api_of(admin)
    made = api.post("/api/experiments/", {"catalogue": shop.catalogue.pk, "name": "Spring", "seed": 3}).json()
    finish_jobs()
    address = f"/api/experiments/{made['id']}/"
    groups = table_of(api.get(address + "files/groups.csv").getvalue())
    arm = {row["id"]: row["group"] for row in groups}
    assert sorted(arm.values()) == ["control"] * 20 + ["test"] * 20
    assert all(arm[f"p{n}"] == arm[f"p{n + 1}"] for n in range(0, 40, 2))

    assert api.post(address + "move/", {"to": "second"}).status_code == 400
    for period in ("first", "second"):
        assert api.post(address + "move/", {"to": period}).json()["stage"] == period
        published = table_of(file_of(Release.objects.get(live=True), "own-file"))
        for n, (old, new) in enumerate(zip(PRODUCTS, published, strict=True)):
            group = arm.get(old["id"])
            title = old["new" if (period, group, n % 2) == ("second", "test", 0) else "title"]
            assert new == old | {"title": title, "custom_label_3": f"titlelab-{made['id']}-{group}" if group else ""}
        with pytest.raises(Refusal, match="Spring is running"):
            shop.publish()
        api.post(address + "reports/", {"period": period, "file": report_of(groups, 100 if period == "first" else 125)})
        finish_jobs()

    found = api_of(researcher).get(address).json()
    ctr = found["results"]["table"]["all"]["ctr"]
    assert (ctr["first"], ctr["change"], ctr["verdict"]) == (0, pytest.approx(0.25), "better")
    assert [(each["coverage"]["matched"], each["coverage"]["rows"]) for each in found["reports"]] == [(40, 41)] * 2
    assert not list((settings.MEDIA_ROOT / "ad-reports").iterdir())
    exported = table_of(api.get(address + "files/results.csv").getvalue())
    assert (exported[1]["metric"], float(exported[1]["change"])) == ("CPC (cost per click)", pytest.approx(-0.2))
    assert "+25.00" in "".join(ElementTree.fromstring(api.get(address + "files/results.svg").getvalue()).itertext())
    assert api.get(address + "files/results.xlsx").getvalue().startswith(b"PK")

    assert api.delete(address).status_code == 400
    api.post(address + "move/", {"to": "ended"})
    assert shop.publish().title_count == 20
    assert api.delete(address).status_code == 204
    assert Release.objects.count() == 1


def test_a_refused_report_replaces_nothing(shop, admin, api_of):
    experiment = create_experiment(catalogue=shop.catalogue, name="Spring", user=admin)
    finish_jobs()
    upload_ids(catalogue=shop.catalogue, file=ContentFile(b"shop_id,platform_id\np0,Shop_0\n", name="ids"), user=admin)

    def upload(text):
        given = {"period": "first", "file": ContentFile(text, name="ads.csv")}
        response = api_of(admin).post(f"/api/experiments/{experiment.pk}/reports/", given)
        finish_jobs()
        return response.json()

    upload("Item ID,Impr.,Clicks,Cost\nshop_0,5,1,1\n")
    assert "looks like a campaign report" in upload("Campaign,Impr.,Clicks,Cost\nx,1,1,1\n")["detail"]
    stranger = upload("Item ID,Impr.,Clicks,Cost\nx,1,1,1\n")
    assert "matches a product" in Report.objects.get(pk=stranger["id"]).job.error
    assert list(Report.objects.get(ready=True).traffic.values_list("sku", "impressions")) == [("p0", 5)]


@pytest.mark.parametrize("source", ["report", "column"])
def test_past_traffic_parts_the_busiest_products(admin, source):
    traffic = {f"p{n}": "9,000" if n in (0, 4) else "1" for n in range(16)}
    products = [each | ({"Impr.": traffic[each["id"]]} if source == "column" else {}) for each in rows(16)]
    shop = Shop(admin).upload(csv_of(products)).approve(dict.fromkeys(traffic))
    report = csv_of([{"Item ID": sku, "Impr.": count, "Clicks": 0, "Cost": 0} for sku, count in traffic.items()])
    past = ContentFile(report, name="past.csv") if source == "report" else None
    create_experiment(catalogue=shop.catalogue, name="Spring", past=past, user=admin)
    finish_jobs()
    balance = Experiment.objects.get().balance
    assert balance["control"] == balance["test"] == {"products": 8, "units": 8, "rewrites": 8, "traffic": 9007}


def test_a_title_that_the_shop_has_adopted_stays_out_and_stays_on(shop, admin):
    shop.publish()
    shop.upload(csv_of([PRODUCTS[0] | {"title": PRODUCTS[0]["new"]}, *PRODUCTS[1:]]))
    experiment = create_experiment(catalogue=shop.catalogue, name="Spring", user=admin)
    finish_jobs()
    assert not experiment.members.filter(sku__in=["p0", "p1"]).exists()
    assert table_of(file_of(Release.objects.get(pk=experiment.first_id), "own-file"))[0]["title"] == PRODUCTS[0]["new"]
    with pytest.raises(Refusal, match="Custom label 4 is in use"):
        create_experiment(catalogue=shop.catalogue, name="Summer", label_slot=4, user=admin)
