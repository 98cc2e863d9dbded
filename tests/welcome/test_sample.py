from annotations.catalogue.models import Catalogue, Picture, Product
from annotations.leftovers import sweep_leftovers
from annotations.studies.models import Study, Vote
from tests.cast import make_study, vote_all


def test_one_click_makes_a_sample_to_vote_on_and_one_removes_it(admin, client_of, run_jobs, settings):
    client, own = client_of(admin), make_study(2)
    for _ in range(2):  # a double click
        client.post("/sample/")
    run_jobs()
    sample = Study.objects.get(batch__catalogue__is_sample=True)
    assert client.get("/sample/").url == f"/rate/{sample.pk}/"
    assert (sample.state, sample.batch.product_count) == ("open", 200)
    cards = vote_all(sample, admin)
    assert len(cards) > 100
    assert all(card.picture for card in cards)

    assert client.post("/sample/remove/").status_code == 400
    client.post("/sample/remove/", {"confirmation": "Sample"})
    sweep_leftovers()
    assert (list(Study.objects.all()), Catalogue.objects.count(), Product.objects.count()) == ([own], 1, 2)
    assert not Vote.objects.exists()
    assert not Picture.objects.exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.jpg"))
    assert "Try the sample" not in client.get("/").text  # there are real products by now
