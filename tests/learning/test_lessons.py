import json

import pytest

from annotations.learning import evidence
from annotations.learning.evidence import lessons_to_learn
from annotations.learning.lessons import count_by_source
from annotations.studies.controls import mark_pair
from annotations.studies.design import create_study
from annotations.studies.exclusion import set_excluded
from annotations.studies.lifecycle import open_study
from annotations.studies.models import Assignment
from annotations.studies.seats import seat_rater
from benchmarks.harness import finish_jobs
from tests.cast import cast, hand_of, make_batch, make_raters, make_run, make_study, rows, vote_all


def learned(study):
    lessons = lessons_to_learn(study.batch.catalogue)
    return sorted((each.source.value, each.subject.sku, each.chosen, each.rejected) for each in lessons)


def lines(response):
    return [json.loads(line) for line in b"".join(response.streaming_content).splitlines()]


def test_the_majority_of_a_pair_decides_and_a_tie_teaches_nothing(db):
    raters, products = make_raters(3), rows(4)
    study = make_study(products, raters=raters)
    votes = {"p0": "good good bad", "p1": "same same bad", "p2": "good bad same", "p3": "same same same"}
    for number, rater in enumerate(raters):
        vote_all(study, rater, lambda pair, number=number: votes[pair.sku].split()[number])
    assert learned(study) == [
        ("original", "p1", products[1]["title"], products[1]["new"]),
        ("rewrite", "p0", products[0]["new"], products[0]["title"]),
    ]


def test_another_generator_that_wins_is_no_original(rater):
    (product,) = rows(1)
    study = make_study([product], raters=[rater], against=["other"])
    vote_all(study, rater, lambda pair: "bad")
    assert learned(study) == [("rival", "p0", product["other"], product["new"])]


def test_only_the_standing_vote_teaches(rater):
    study = make_study(3, raters=[rater])
    cards = hand_of(study, rater)
    for card, later in zip(cards, ("bad", "undo", "skip"), strict=True):
        cast(study, rater, card, "good")
        cast(study, rater, card, later, revision=2)
    assert [lesson[:2] for lesson in learned(study)] == [("original", cards[0].pair.sku)]


def test_controls_and_excluded_raters_teach_nothing(db):
    kept, dropped = make_raters(2)
    study = make_study(60, raters=[kept, dropped], opened=False, practice=True, check_rate=0.5)
    mark_pair(pair=study.pairs.filter(kind="real").first(), kind="gold", expected=1)
    open_study(study=study)
    for rater in (kept, dropped):
        while cards := hand_of(study, rater):
            for card in cards:
                if rater == kept and card.purpose == "real":
                    cast(study, rater, card, "same")
                else:
                    cast(study, rater, card, "good", suggestion=" ".join(reversed(card.pair.baseline_title.split())))
    purposes = Assignment.objects.filter(seat__rater=kept, score=1).values_list("purpose", flat=True)
    assert set(purposes) == {"practice", "check", "gold", "repeat"}
    assert len(learned(study)) == 59 * 3

    set_excluded(seat=study.seats.get(rater=dropped), excluded=True)
    assert learned(study) == []


@pytest.mark.parametrize(
    ("typed", "lesson"),
    [
        ("  Blue Steel   Kettle K0, Large Hot Sale ", "Blue Steel Kettle K0, Large Hot Sale"),
        ("Blue Steel Kettle K0 Large", None),
        ("Best Blue Steel Kettle K0 Large Hot Sale", None),
        ("Kettle K0, Steel Blue Large Hot Sale", None),
    ],
)
def test_a_suggestion_teaches_only_as_a_new_order_of_the_same_words(rater, typed, lesson):
    (product,) = rows(1)
    study = make_study([product], raters=[rater])
    cast(study, rater, hand_of(study, rater)[0], "same", suggestion=typed)
    beaten = sorted([product["title"], product["new"]]) if lesson else []
    assert learned(study) == [("suggestion", "p0", lesson, title) for title in beaten]


def test_all_studies_of_the_catalogue_teach_the_newest_first_and_no_other_shop_does(rater, monkeypatch):
    first, elsewhere = make_study(4, raters=[rater]), make_study(5, raters=[rater])
    assert elsewhere.batch.catalogue != first.batch.catalogue
    second = create_study(candidate=make_run(make_batch(rows(3), catalogue=first.batch.catalogue)), user=None)
    finish_jobs()
    seat_rater(study=second, rater=rater)
    open_study(study=second)
    for study, choice in ((first, "good"), (elsewhere, "good"), (second, "bad")):
        vote_all(study, rater, lambda pair, choice=choice: choice)

    def counts():
        found = count_by_source(lessons_to_learn(first.batch.catalogue))
        return found["rewrite"], found["original"]

    assert counts() == (4, 3)
    monkeypatch.setattr(evidence, "MOST_LESSONS", 5)
    assert counts() == (2, 3)


def test_the_export_has_every_preference_even_one_that_changes_words(rater, researcher, client_of, api_of):
    title = '=Crème "brûlée" 锅 Set\\'
    products = [{"id": "a", "title": title, "new": "Other words"}, *rows(1)]
    study = make_study(products, raters=[rater])
    vote_all(study, rater, lambda pair: "good" if pair.sku == "a" else "bad")
    expected = [
        {"prompt": title, "chosen": "Other words", "rejected": title},
        {"prompt": products[1]["title"], "chosen": products[1]["title"], "rejected": products[1]["new"]},
    ]
    for path in (f"/studies/{study.pk}/", f"/catalogues/{study.batch.catalogue_id}/"):
        for response in (
            client_of(researcher).get(f"{path}preferences.jsonl"),
            api_of(researcher).get(f"/api{path}preferences.jsonl", HTTP_ACCEPT="application/jsonl"),
        ):
            assert response["Content-Disposition"].endswith('-preferences.jsonl"')
            assert sorted(lines(response), key=str) == expected
    assert [lesson[1] for lesson in learned(study)] == ["p0"]


def test_headline_votes_export_with_the_description_as_prompt_and_say_why_they_cannot_teach(rater, admin, api_of):
    ad = {"Ad group": "Pans", "Headline 1": "Pans", "Description 1": "Iron pans that last.", "new": "Iron Pans"}
    study = make_study([ad], raters=[rater])
    vote_all(study, rater)
    api = api_of(admin)
    assert lines(api.get(f"/api/studies/{study.pk}/preferences.jsonl")) == [
        {"prompt": "Iron pans that last.", "chosen": "Iron Pans", "rejected": "Pans"}
    ]
    assert "headlines are not reorderings" in api.post("/api/retrainings/", {"study": study.pk}).json()["detail"]
