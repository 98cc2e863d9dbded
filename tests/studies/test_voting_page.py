"""The voting page in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotations.accounts.links import issue_link
from annotations.studies.lifecycle import delete_study, pause_study
from annotations.studies.models import Assignment, Vote
from tests.cast import make_study, rows
from tests.feeds.samples import image_of, zip_of

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)
LONG = " ".join(f"Feature{number}" for number in range(15))


@pytest.fixture
def start(page_of, rater):
    def open_page(study, **options):
        page = page_of(rater, **options)
        page.goto(f"/rate/{study.pk}/")
        page.get_by_role("button", name="Start voting").click()
        return page

    return open_page


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page):
    expect(page.locator("#saved")).to_have_text("All saved")
    return list(Vote.objects.order_by("pk").values_list("choice", flat=True))


def with_picture(rater, **product):
    images = ContentFile(zip_of({"a.png": image_of(size=(600, 900))}), name="images.zip")
    return make_study([{"id": "1", "image": "a.png", **product}], raters=[rater], images=images)


def test_one_key_votes_and_a_held_key_votes_once(rater, start):
    page = start(make_study(40, raters=[rater]))
    for _ in range(5):
        page.keyboard.down("1")
    page.keyboard.up("1")
    press(page, ["ArrowDown", "3", "k", "f"])
    page.get_by_role("button", name="A is better").dblclick()
    press(page, ["Space"])
    assert saved(page) == ["left", "same", "right", "skip", "flag", "left"]
    expect(page.locator("#count")).to_contain_text("6 of 40")


def test_a_rater_gets_through_more_than_one_hand(rater, start):
    page = start(make_study(60, raters=[rater]))
    for _ in range(60):
        expect(page.locator("#table")).to_be_visible()
        page.keyboard.press("2")
    expect(page.get_by_text("All done.")).to_be_visible()
    assert saved(page) == ["same"] * 60


def test_undo_goes_back_several_pairs_even_after_a_reload(rater, start):
    page = start(make_study(5, raters=[rater]))
    first = page.inner_text("#left")
    press(page, "4111")
    saved(page)
    page.reload()
    expect(page.locator("#count")).to_contain_text("3 of 5")
    press(page, "uuu")
    expect(page.locator("#left")).to_have_text(first)
    expect(page.get_by_role("button", name="Fluency")).to_have_attribute("aria-pressed", "true")
    press(page, "32")
    assert saved(page) == ["left"] * 3 + ["undo"] * 3 + ["right", "same"]
    assert list(Assignment.objects.counted().order_by("pk").values_list("choice", flat=True)) == ["right", "same"]
    expect(page.locator("#count")).to_contain_text("2 of 5")


def test_notes_go_with_one_vote_and_typing_does_not_vote(rater, start):
    page = start(make_study(3, raters=[rater], reason_tags=["Too long"]))
    press(page, "8c")
    page.keyboard.type("1 fussy ask")
    press(page, ["Enter", "t"])
    page.keyboard.type("Blue Kettle")
    press(page, ["Enter", "2", "2"])
    saved(page)
    notes = list(Vote.objects.order_by("pk").values_list("tags", "comment", "suggestion"))
    assert notes == [(["Too long"], "1 fussy ask", "Blue Kettle"), ([], "", "")]


def test_votes_cast_offline_survive_a_reload_and_are_stored_once(rater, start):
    page = start(make_study(10, raters=[rater]))
    page.route("**/api/**", lambda route: route.abort())
    press(page, "123")
    expect(page.get_by_text("No connection")).to_be_visible()
    page.reload()
    expect(page.locator("#saved")).to_have_text("3 unsent")
    assert not Vote.objects.exists()
    page.unroute("**/api/**")
    assert saved(page) == ["left", "same", "right"]
    expect(page.locator("#count")).to_contain_text("3 of 10")


@pytest.mark.parametrize("answer", [{"status": 502, "body": "Bad gateway"}, {"status": 200, "body": "<p>Hotel wifi"}])
def test_a_vote_whose_receipt_is_lost_is_resent_and_stored_once(rater, start, answer):
    page = start(make_study(40, raters=[rater]))
    page.route("**/api/**", lambda route: (route.fetch(), route.fulfill(**answer)), times=2)
    press(page, "1")
    assert saved(page) == ["left"]


def test_votes_wait_out_an_expired_sign_in(rater, start, live_server, settings):
    page = start(make_study(10, raters=[rater]))
    Session.objects.all().delete()
    press(page, "12")
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    settings.BASE_URL = live_server.url
    page.goto(issue_link(user=rater))
    with page.expect_response("**/api/rating/*/"):
        page.get_by_role("button", name="Sign in").click()
    assert Vote.objects.count() == 2


def test_two_tabs_share_the_work(rater, start):
    page = start(make_study(10, raters=[rater]))
    press(page, "1")
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.locator("#left")).to_have_text(page.inner_text("#left"))
    press(other, "2")
    expect(page.locator("#left")).to_have_text(other.inner_text("#left"))
    press(page, "3")
    assert saved(page) == ["left", "same", "right"]
    assert Assignment.objects.counted().count() == 3


def test_a_pause_reaches_the_page_and_loses_no_vote(rater, start):
    page = start(study := make_study(40, raters=[rater]))
    pause_study(study=study)
    press(page, "1")
    expect(page.get_by_text("This study is paused")).to_be_visible()
    assert saved(page) == ["left"]


def test_practice_gives_feedback_and_does_not_count(rater, start):
    page = start(make_study(2, raters=[rater], practice=True, blind=False))
    for key, verdict in zip("ggs", ["Agreed: Good", "We would say: Bad", "Agreed: Same"], strict=True):
        expect(page.locator("#practice")).to_be_visible()
        press(page, key)
        expect(page.locator("#verdict")).to_have_text(verdict)
        press(page, ["Enter"])
    expect(page.locator("#practice")).to_be_hidden()
    press(page, "gb")
    saved(page)
    assert list(Assignment.objects.counted().order_by("pk").values_list("score", flat=True)) == [1, -1]


def test_titles_show_their_cut_and_differences_and_stay_text(rater, start):
    original, rewrite = "Sale <i>x</i> Blue Kettle, Tall", "Kettle Sale <i>x</i> Blue Wide"
    study = make_study([{"id": "1", "title": "?", "new": "!"}], raters=[rater], visible_length=20, blind=False)
    study.pairs.update(baseline_title=original, candidate_title=rewrite)
    page = start(study)
    assert [page.inner_text(side) for side in ("#left", "#right")] == [original, rewrite]
    assert [page.inner_text(f"{side} .cut") for side in ("#left", "#right")] == [original[20:], rewrite[20:]]
    marked = ["".join(page.locator(f".ads .{kind}").all_inner_texts()) for kind in ("moved", "only")]
    assert marked == ["Kettle,Kettle", "TallWide"]
    expect(page.get_by_text("No picture")).to_be_visible()


def test_the_picture_zooms_and_one_key_shows_the_details(rater, start):
    page = start(with_picture(rater, title="Blue Kettle", new="Kettle Blue", description="It boils.", color="Blue"))
    press(page, "z")
    expect(page.locator("#large")).to_have_js_property("naturalHeight", 900)
    press(page, "1zd")
    expect(page.locator("#details")).to_contain_text("It boils.")
    expect(page.locator("#attributes")).to_have_text("colorBlue")
    assert saved(page) == []


@pytest.mark.parametrize(
    ("width", "height", "scheme", "title", "direction"),
    [
        (1280, 620, "light", LONG, "ltr"),
        (360, 640, "dark", LONG, "ltr"),
        (360, 640, "light", "غلاية كهربائية من الفولاذ المقاوم للصدأ " * 3 + "زرقاء", "rtl"),
        (1280, 620, "dark", "不锈钢电热水壶家用大容量自动断电" * 5, "ltr"),
    ],
    ids=["laptop", "phone", "arabic", "chinese"],
)
def test_everything_fits_and_axe_finds_nothing_serious(rater, start, width, height, scheme, title, direction):
    study = with_picture(rater, title=f"{title} 2", new=f"2 {title}", brand="Norvella", category=rows(1)[0]["category"])
    page = start(study, viewport={"width": width, "height": height}, color_scheme=scheme)
    for part in ("#picture img", "#brand", "#category", "#left", "#right", ".choices", ".tools"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    expect(page.locator("#left")).to_have_css("direction", direction)
    for key in ("Escape", "?"):
        page.keyboard.press(key)
        findings = Axe().run(page).response["violations"]
        assert [(each["id"], each["nodes"]) for each in findings if each["impact"] in ("serious", "critical")] == []


def test_headlines_show_as_two_search_ads_with_one_description(rater, start):
    ad = {"Description 1": "Bike repairs while you wait.", "Final URL": "https://bikes.example/", "new": "Bike Repairs"}
    ads = [{"id": "1", "Headline 1": "Welcome", **ad}, {"id": "2", "Headline 1": "", **ad}]
    page = start(study := make_study(ads, raters=[rater], blind=False))
    assert (study.pair_count, study.visible_length) == (1, 30)
    expect(page.locator(".ads .card")).to_have_text(
        [f"{label} Sponsored bikes.example {headline} Bike repairs while you wait."
         for label, headline in [("Original", "Welcome"), ("Rewrite", "Bike Repairs")]]
    )  # fmt: skip


def test_a_deleted_study_says_so(rater, start):
    page = start(study := make_study(3, raters=[rater]))
    delete_study(study=study, by=None)
    press(page, "1")
    expect(page.get_by_text("This study has been deleted")).to_be_visible()


def test_a_double_click_spends_a_sign_in_link_once(rater, new_page, live_server, settings):
    settings.BASE_URL = live_server.url
    page, posts = new_page(), []
    page.goto(link := issue_link(user=rater))
    page.route(link, lambda route: posts.append(route))  # holds the answer back
    with page.expect_request(link):
        page.evaluate("const b = document.querySelector('button'); b.click(); setTimeout(() => b.click(), 100)")
    page.wait_for_timeout(500)
    assert len(posts) == 1
    posts[0].continue_()
    expect(page.get_by_role("heading", name="Your studies")).to_be_visible()
