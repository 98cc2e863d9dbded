import re

import pytest

from annotations.catalogue.models import Picture
from annotations.reports import findings
from annotations.reports.downloads import FILES
from annotations.reports.tally import Tally
from annotations.studies.models import Assignment
from tests.reports.conftest import Script

PAGES = ["report/", "report/breakdown/", "report/pairs/", "report/raters/"]


def text_of(response):
    return " ".join(re.sub(r"<[^>]+>", " ", response.content.decode()).split())


@pytest.fixture
def page(researcher, client_of):
    client = client_of(researcher)
    return lambda script, path="report/", **query: client.get(f"/studies/{script.study.pk}/{path}", query)


def test_only_real_votes_of_included_raters_count(full, get):
    other = Script()
    other.pairs("ggg", 3)
    report = get(full, "report/").json()
    original, rules = report["by_baseline"]["Original"], report["by_baseline"]["=Rules"]
    assert [original[key] for key in ("good", "same", "bad", "pairs", "clusters", "raters")] == [28, 4, 2, 17, 14, 2]
    assert original["gsb"] == pytest.approx(26 / 34)
    assert original["whole_sample"]["gsb"] == pytest.approx(26 / 34 * 18 / 20)
    assert (rules["good"], rules["same"], rules["bad"]) == (0, 5, 5)
    assert (report["votes"], report["good"]) == (44, 28)
    assert report["excluded_raters"] == [{"rater": "Cy", "votes": 22, "reason": "Cy clicked at random"}]


def test_the_page_answers_first_and_states_the_exclusion(full, page):
    full.change(state="closed")
    text = text_of(page(full))
    assert "Where their titles differ, “Model” is better than “Original”." in text
    assert re.search(r"not known yet whether “Model” is better or worse than “=Rules”: about \d+ more votes", text)
    assert "Left out of these figures: Cy (22 votes; Cy clicked at random)." in text
    assert "82.4% (28) 11.8% (4) 5.9% (2) 34" in text
    assert "18 of 20 titles changed" in text
    assert "too few raters" in text


@pytest.mark.parametrize(
    ("state", "early", "method"),
    [
        ("open", False, "sequence"),
        ("paused", False, "sequence"),
        ("closed", True, "sequence"),
        ("closed", False, "fixed"),
    ],
)
def test_only_a_study_that_ran_to_its_end_gets_the_fixed_interval(script, get, state, early, method):
    script.pairs("g", 6)
    script.change(state=state, stopped_early=early)
    report = get(script, "report/").json()
    assert (report["method"], report["verdict"]) == (method, "better" if method == "fixed" else "unknown")


def test_a_study_with_every_vote_in_says_that_it_can_be_closed(script, page):
    script.pair("ggg")
    last = script.pair("gg")
    assert "Every planned vote is in" not in text_of(page(script))
    script.vote(last, "Cy", "b")
    assert "Every planned vote is in" in text_of(page(script))


def test_quick_votes_cannot_overtake_a_pair_that_is_still_with_a_rater(script, get, page):
    script.pair("g")
    slow = script.hold(script.pair(), "Bo")
    script.pairs("g", 20)
    report = get(script, "report/").json()
    assert (report["votes"], report["verdict"]) == (21, "unknown")
    assert "20 votes will join the band" in text_of(page(script))
    Assignment.objects.filter(pk=slow.pk).update(state="lapsed")
    assert get(script, "report/").json()["verdict"] == "better"


def test_a_rater_who_has_gone_away_does_not_hold_up_the_verdict(script, get):
    script.hold(script.pair(), "Bo")
    script.pairs("g", 102)
    assert get(script, "report/").json()["verdict"] == "unknown"
    script.pair("g")
    assert get(script, "report/").json()["verdict"] == "better"


def test_waiting_for_a_second_vote_holds_nothing_back(script, get):
    script.hold(script.pairs("g", 20)[0], "Bo")
    assert get(script, "report/").json()["verdict"] == "better"


def test_excluding_a_rater_recomputes_the_verdict(script, get):
    script.pairs("g", 20)
    script.pairs("-s", 5)
    assert get(script, "report/").json()["verdict"] == "better"
    script.exclude("Ann")
    assert get(script, "report/").json()["verdict"] == "unknown"


@pytest.mark.parametrize("state", ["open", "closed"])
@pytest.mark.parametrize(
    "case", ["no pairs", "no votes", "unchanged", "one vote", "one rater", "all Same", "all excluded"]
)
def test_a_thin_study_still_gives_sensible_pages_and_files(script, page, get, export, case, state):
    if case == "no pairs":
        script.study.baselines.create(name="Original")
        script.study.seats.all().delete()
    else:
        votes = {"one vote": "g", "one rater": "b", "all Same": "sss", "all excluded": "g"}.get(case, "")
        script.pairs(votes, 1 if case == "one vote" else 11, kind="unchanged" if case == "unchanged" else "real")
    if case == "all excluded":
        script.exclude("Ann")
    script.change(state=state)
    for path in PAGES:
        assert get(script, path).status_code == 200
        response = page(script, path)
        assert response.status_code == 200
        assert not re.search(r"\b(nan|inf|None)\b", response.content.decode())
    for name in FILES:
        content = export(script, name)
        assert name.endswith("xlsx") or not re.search(rb"\b(nan|NaN|inf|None)\b", content)


@pytest.mark.parametrize("path", [*PAGES, "exports/votes.csv"])
def test_a_rater_of_the_study_sees_no_results(full, client_of, api_of, path):
    rater = full.seats["Ann"].rater
    assert client_of(rater).get(f"/studies/{full.study.pk}/{path}").status_code == 403
    assert api_of(rater).get(f"/api/studies/{full.study.pk}/{path}").status_code == 403


def test_bad_requests_name_their_cause(full, get):
    assert "Choose one of: category" in get(full, "report/breakdown/", by="description").json()["detail"]
    assert "Choose one of: all, wins" in get(full, "report/pairs/", view="best").json()["detail"]
    assert get(full, "report/pairs/", baseline="0").status_code == 404
    assert get(full, "exports/votes.pdf").status_code == 404
    assert get(full, "exports/votes.csv", pseudonyms="please").status_code == 400


@pytest.mark.parametrize(
    ("by", "names"),
    [
        ("category", ["Home > Mugs", "Toys"]),
        ("top_category", ["Home", "Toys"]),
        ("brand", ["Acme", "(none)"]),
        ("length", ["7", "4"]),
        ("confidence", ["0.9", "(none)"]),
        ("column:2024", ["new", "(none)"]),
    ],
)
def test_gsb_breaks_down_by_each_dimension(script, get, by, names):
    script.pairs("gg", 14, category="Home > Mugs", brand="Acme", confidence=0.9, attributes={"2024": "new"})
    script.pairs("bs", 3, category="Toys", baseline_title="Kite")
    script.pairs("bb", 3, category="Toys", baseline="Rules")
    groups = get(script, "report/breakdown/", by=by).json()["groups"]
    assert [group["name"] for group in groups] == names
    assert [(group["votes"], group["gsb"], group["verdict"]) for group in groups] == [
        (28, 1, "better"),
        (6, -0.5, "too few"),
    ]


def test_tags_describe_votes_and_get_no_verdict(script, get):
    pair = script.pair()
    script.vote(pair, "Ann", "b", tags=["fluency", "wrong meaning"])
    script.vote(pair, "Bo", "g", tags=["fluency"])
    script.vote(pair, "Cy", "g", tags=["fluency"])
    script.exclude("Cy")
    groups = get(script, "report/breakdown/", by="tag").json()["groups"]
    assert [(g["name"], g["votes"], g["gsb"], g["interval"]) for g in groups] == [
        ("fluency", 2, 0, None),
        ("wrong meaning", 1, -1, None),
    ]


def test_the_browser_filters_pairs(script, get):
    ids = {votes: script.pair(votes).pk for votes in ["ggs", "ggg", "gss", "ggb", "bb", "sss", ""]}
    found = {
        view: [row["item"] for row in get(script, "report/pairs/", view=view).json()["results"]]
        for view in ("all", "wins", "losses", "disagreements")
    }
    assert len(found.pop("all")) == 6
    assert found == {"wins": [ids["ggg"], ids["ggs"]], "losses": [ids["bb"]], "disagreements": [ids["ggb"]]}


def test_the_browser_shows_the_picture_and_what_raters_wrote(script, page):
    image = script.study.batch.images.create(source="mug.jpg", picture=Picture.objects.create(digest="abc"))
    script.vote(script.pair(image=image), "Ann", "b", comment="<i>odd</i>", suggestion="Mug, Red")
    content = page(script, "report/pairs/").content.decode()
    assert 'src="/pictures/abc/thumb/"' in content
    assert "&lt;i&gt;odd&lt;/i&gt;" in content
    assert "Mug, Red" in content


def test_agreement_is_on_the_title_and_bias_on_the_side(script, get):
    for number in range(20):
        pair, letter = script.pair(), "gb"[number % 2]
        script.vote(pair, "Ann", letter, left=letter == "g", milliseconds=1000 + 100 * number)
        script.vote(pair, "Bo", letter, left=number % 4 < 2, milliseconds=None)
    report = get(script, "report/raters/").json()
    ann, bo, cy = report["raters"]
    assert (ann["left_share"], ann["favours_a_side"], ann["median_seconds"]) == (1, True, 1.95)
    assert (bo["left_share"], bo["favours_a_side"], bo["median_seconds"]) == (0.5, False, None)
    assert (cy["votes"], cy["gsb"], cy["gsb_without"]) == (0, None, {"Original": 0})
    assert report["between_raters"] == [{"first": "Ann", "second": "Bo", "pairs": 20, "observed": 1, "cohen_kappa": 1}]
    assert get(script, "report/").json()["alpha_nominal"] == 1


def test_raters_have_checks_repeats_and_the_gsb_without_them(full, get):
    ann, _, cy = get(full, "report/raters/").json()["raters"]
    assert [ann[key] for key in ("votes", "checks", "checks_passed", "repeats", "repeats_consistent")] == [
        22,
        1,
        1,
        1,
        0,
    ]
    assert ann["gsb_without"] == pytest.approx({"Original": 11 / 17, "=Rules": -1})
    assert (cy["excluded"], cy["checks"], cy["checks_passed"]) == (True, 1, 0)


def test_findings_name_the_rewrites_and_categories_to_act_on(script):
    script.pairs("gs", 60, category="Mugs")
    script.pairs("bb", 12, category="Toys")
    script.pair("gb", category="Hats")
    script.pair("--g", category="Hats")
    script.pair("ggg", baseline="Rules")
    script.exclude("Cy")
    script.change(state="closed")
    baseline = script.study.baselines.get(name="Original")
    tally = Tally(script.study)
    margins = [1] * 60 + [-2] * 12 + [0, 0, 2]
    assert tally.margins.tolist() == findings.margins(tally.pair_ids).tolist() == margins
    assert findings.harmed_categories(tally, baseline) == ["Toys"]
    assert tally.comparisons[baseline].verdict == "better"


def test_history_lists_each_opened_study(full, researcher, api_of, client_of):
    Script().change(state="draft", opened_at=None)
    (row,) = api_of(researcher).get("/api/history/").json()["results"]
    assert (row["generator_name"], row["by_baseline"]["=Rules"]["gsb"]) == ("Model", -0.5)
    assert "=Rules -50.0% Not known yet" in text_of(client_of(researcher).get("/history/"))


def test_queries_do_not_grow_with_the_votes(full, page, django_assert_max_num_queries):
    for path in PAGES:
        with django_assert_max_num_queries(15):
            page(full, path)
