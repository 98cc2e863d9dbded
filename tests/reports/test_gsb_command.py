import json
from contextlib import suppress

import pytest
from django.core.management import CommandError
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.feeds.errors import FeedError
from annotations.feeds.options import ReadOptions
from annotations.reports.printout import file_figures, file_text
from annotations.reports.votefile import COLUMNS, read_votes
from tests.reports.conftest import run_gsb

CLEAN = "item,rater,label\n1,ann,good\n1,bo,same\n2,ann,bad\n2,bo,good\n3,ann,good\n"


@pytest.fixture
def gsb(tmp_path):
    def run(text, *flags):
        (path := tmp_path / "votes.csv").write_text(text, encoding="utf-8")
        return run_gsb(path, *flags)

    return run


def test_table_4_of_the_paper(gsb):
    splits = {"Original": (475, 300, 225), "Rule-based": (375, 469, 156)}
    labels = {name: ["Good"] * good + ["SAME"] * same + ["bad"] * bad for name, (good, same, bad) in splits.items()}
    rows = [f"{item},ann,{label},{name}" for name in splits for item, label in enumerate(labels[name])]
    text = "\n".join(["item,rater,label,baseline", *rows])
    figures, _ = gsb(text, "--json")
    assert {name: each["gsb"] for name, each in figures["by_baseline"].items()} == {
        "Original": 0.25,
        "Rule-based": 0.219,
    }
    assert (figures["votes"], figures["pairs"], figures["clusters"]) == (2000, 2000, 1000)
    assert "Rule-based 1,000 37.5% 46.9% 15.6% +21.9%" in " ".join(gsb(text)[0].split())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace("good", " GOOD "),
        "Our votes\n\n" + CLEAN.replace("item,rater,label", "Item ID,Annotator,Vote").replace("\n", "\r\n\r\n"),
        CLEAN.replace("2,ann", "2,Ann"),
        CLEAN.replace("good", "G").replace("same", "tie").replace("bad", "b"),
        "\n".join(json.dumps(dict(zip(COLUMNS, row.split(","), strict=False))) for row in CLEAN.split()[1:]),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(gsb, text):
    assert gsb(text, "--json") == gsb(CLEAN, "--json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "4,ann,left\n", 'Line 7: the label "left" is none of good, same, bad'),
        (CLEAN + "4,,good\n", "Line 7: the vote has no rater"),
        (CLEAN + ",ann,good\n", "Line 7: the vote has no item"),
        (CLEAN + "4,ann,good,too many\n", "Line 7 cannot be read: 4 cells under 3 headers"),
        ("item,rater,label,excluded\n1,ann,good,maybe\n", 'Line 2: the excluded "maybe"'),
        ("item,rater,score\n1,ann,1\n", "no label column"),
        ("item,rater,label\n", "holds no votes"),
        ("item,rater,label\n1,ann,\n", "holds no votes"),
        ("", "is empty"),
    ],
)
def test_a_fault_refuses_the_file_and_names_the_line(gsb, text, message):
    with pytest.raises(CommandError, match=message):
        gsb(text)


def test_a_raters_last_vote_on_an_item_stands(gsb):
    figures, warnings = gsb(CLEAN + "2,ann,good\n4,ann,\n", "--json")
    assert (figures["good"], figures["same"], figures["bad"]) == (4, 1, 0)
    assert "leaves out 1, the first on line 4" in warnings
    assert "no label are not votes: 1, the first on line 8" in warnings


def test_any_column_breaks_gsb_down(gsb):
    figures, _ = gsb(CLEAN, "--json", "--by", "Rater")
    assert [(group["name"], group["votes"]) for group in figures["breakdown"]] == [("ann", 3), ("bo", 2)]
    with pytest.raises(CommandError, match='no column "colour"'):
        gsb(CLEAN, "--by", "colour")


def test_votes_still_coming_in_are_judged_by_the_sequence(gsb):
    text = "item,rater,label\n" + "".join(f"{item},ann,good\n" for item in range(6))
    assert gsb(text, "--json")[0]["verdict"] == "better"
    assert gsb(text, "--json", "--sequential")[0]["verdict"] == "unknown"


CELLS = {"label": ["good", "Same", "bad", ""], "purpose": ["real", "check", ""]}
CELLS |= {flag: ["true", "false", ""] for flag in ("excluded", "changed", "sequential", "held_back")}


@settings(max_examples=120)
@given(st.data(), st.sets(st.sampled_from(list(COLUMNS)[3:])))
def test_any_table_gives_finite_figures_or_a_clear_refusal(tmp_path_factory, data, extra):
    header = ["item", "rater", "label", *sorted(extra)]
    row = st.tuples(*(st.sampled_from(CELLS.get(name, ["a", "b", "c", "'=1", ""])) for name in header))
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_text("\n".join(map(",".join, [header, *data.draw(st.lists(row, max_size=8))])))
    with suppress(FeedError):
        votes = read_votes(path, options=ReadOptions(), by="by" * ("by" in extra))
        figures = file_figures(votes)
        json.dumps(figures, allow_nan=False)
        assert "nan" not in file_text(votes)
        assert (
            "baseline" not in extra
            or sum(each["votes"] for each in figures["by_baseline"].values()) == figures["votes"]
        )
