import json
import re

import pytest

from annotations.studies.details import visible_details
from annotations.studies.models import Assignment
from tests.cast import hand_of, make_study

PLAIN, STUFFED = "Kettle Steel Blue Hot Sale", "Hot Sale Steel Blue Kettle"


def everything_sent(study, client):
    """The page, the hand, a receipt and the history, with opaque ids and times blanked."""
    url = f"/api/rating/{study.pk}/"
    hand = client.post(url, {}, "application/json").json()
    vote = {"votes": [{"card": hand["hand"]["cards"][0]["id"], "choice": "left"}]}
    sent = [hand, client.post(url, vote, "application/json").json(), client.get(f"{url}votes/").json()]
    text = json.dumps(sent) + client.get(f"/rate/{study.pk}/").text
    return re.sub(rf'[\da-f-]{{36}}|\d{{4}}-[\d:.TZ-]+|/{study.pk}/|study="{study.pk}"', "#", text)


def test_swapping_which_title_is_the_original_changes_nothing_that_a_rater_receives(rater, client_of):
    payloads = []
    for original, rewrite in [(STUFFED, PLAIN), (PLAIN, STUFFED)]:
        product = {
            "id": "1",
            "title": original,
            "new": rewrite,
            "description": f"Meet the {original.lower()}! It boils.",
            "page": "https://shop.example/" + original.lower().replace(" ", "-"),
            "color": "Blue",
        }
        study = make_study([product], raters=[rater], name="Kettles")
        (card,) = hand_of(study, rater)
        Assignment.objects.filter(pk=card.pk).update(candidate_left=rewrite == PLAIN)  # the same title on the left
        payloads.append(everything_sent(study, client_of(rater)))
    assert payloads[0] == payloads[1]
    assert PLAIN in payloads[0]
    assert '"attributes": {"color": "Blue"}' in payloads[0]


def test_an_open_study_labels_the_titles(rater, api_of):
    study = make_study(8, raters=[rater], blind=False)
    cards = api_of(rater).post(f"/api/rating/{study.pk}/", {}, format="json").json()["hand"]["cards"]
    assert {(tuple(card["labels"]), card["right"][:6]) for card in cards} == {(("Original", "Rewrite"), "Kettle")}


@pytest.mark.parametrize(
    ("description", "shown"),
    [
        (STUFFED, ""),
        (f"The {STUFFED.upper()}, at last.", "The …, at last."),
        ("A kettle.", "A kettle."),
        ("Hot sale: steel blue teapot", "… teapot"),
        ("A Kettle 1.7 L Steel!", "A …!"),
        ("这款电热水壶家用适合", "这款…适合"),
    ],
)
def test_a_description_does_not_repeat_a_title(description, shown):
    details = visible_details(
        description=description,
        attributes={},
        titles={PLAIN, STUFFED, "Kettle 1.7L Steel", "电热水壶家用"},
        hidden_columns=(),
    )
    assert details == (shown, {})


def test_columns_that_hold_titles_are_hidden():
    attributes = {"SEO Title": "Kettles!", "vendor text": "Blue Kettle", "Tags": STUFFED, "Material": "Steel"}
    _, shown = visible_details(description="", attributes=attributes, titles={STUFFED}, hidden_columns={"vendor text"})
    assert shown == {"Material": "Steel"}
