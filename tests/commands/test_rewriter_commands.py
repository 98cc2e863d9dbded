import csv
import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from rewriter.folder import read_card
from tests.rewriter.tiny import build_tiny_encoder


def command(*arguments):
    out, err = StringIO(), StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def feed(tmp_path):
    path = tmp_path / "products.csv"
    lines = [
        "SKU;Title;Brand;Category",
        "007;Hot Sale  Salt & Pepper Mill;;Mills",
        "8;Juno;Alto;Beanies",
        "9;;Alto;",
    ]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def test_rewrite_writes_id_title_and_generated_and_warns_of_bad_rows(feed, tmp_path):
    out, err = command("rewrite", feed, "--generator", "rules", "--out", tmp_path / "out.csv")
    assert rows(tmp_path / "out.csv") == [
        ["id", "title", "generated"],
        ["007", "Hot Sale Salt & Pepper Mill", "Salt & Pepper Mill Hot Sale"],
        ["8", "Juno", "Juno"],
    ]
    assert out.startswith("Changed 1 of 2 titles")
    assert err.count("no title") == 1


def test_rewrite_gives_reasons_on_request(feed, tmp_path):
    command("rewrite", feed, "--generator", "complete", "--out", tmp_path / "out.csv", "--reasons")
    assert rows(tmp_path / "out.csv")[2] == ["8", "Juno", "Alto Juno Beanie", "0.9", "Added the brand and product type"]


def test_rewrite_keeps_formulas_from_running_and_leaves_other_titles_alone(feed, tmp_path):
    feed.write_text("id,title\n1,=1+1\n2,-2+cmd|' /C calc'!A0\n3,+1.5 Reading Glasses\n")
    command("rewrite", feed, "--generator", "rules", "--out", tmp_path / "out.csv")
    assert [row[2] for row in rows(tmp_path / "out.csv")[1:]] == [
        "'=1+1",
        "'-2+cmd|' /C calc'!A0",
        "+1.5 Reading Glasses",
    ]


@pytest.mark.parametrize(
    ("generator", "out", "content", "message"),
    [
        ("rule", "out.csv", None, 'rule is not "rules", "complete" or the folder of a trained model'),
        ("rules", "products.csv", None, "names the file being read"),
        ("rules", "nowhere/out.csv", None, "a folder that exists"),
        ("rules", "out.csv", "id,price\n1,2\n", "title"),
        (
            "complete",
            "out.csv",
            "Headline 1,Description 1,Final URL\nMugs,Fine mugs,https://shop.example\n",
            "search ads",
        ),
    ],
)
def test_rewrite_refuses_bad_input_and_leaves_earlier_output(feed, tmp_path, generator, out, content, message):
    (tmp_path / "out.csv").write_text("earlier")
    if content:
        feed.write_text(content)
    with pytest.raises(CommandError, match=message):
        command("rewrite", feed, "--generator", generator, "--out", tmp_path / out)
    assert (tmp_path / "out.csv").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.csv", "products.csv"]


def test_evaluate_uses_the_files_own_shuffles(feed):
    feed.write_text(
        "id,title,chunk_shuffled,multi_shuffled,category\n"
        "1,Red Steel Mug Hot Sale,Hot Sale Red Steel Mug,Steel Red Mug Hot Sale,Mugs\n"
        "2,Quiet Harbour,Harbour Quiet,Quiet Harbour,Books\n"
    )
    assert json.loads(command("evaluate", feed, "--generator", "rules", "--json")[0]) == {
        "titles": 2,
        "acc_u": 100,
        "acc_c": 50,
        "acc_m": 80,
        "changed": 0,
        "same_words": 100,
        "type_early": {"titles": 1, "original": 100, "generated": 100},
        "signature": "generator:rules-2|shuffles:file",
    }
    assert "Acc_m (multi-level)      80.00%" in command("evaluate", feed, "--generator", "rules")[0]


def test_a_model_trained_on_two_files_rewrites_recovers_and_is_evaluated(feed, tmp_path):
    more, model = tmp_path / "more.jsonl", tmp_path / "model"
    more.write_text("".join(json.dumps({"title": f"red steel lamp {size} cm"}) + "\n" for size in range(12)))
    encoder = build_tiny_encoder(tmp_path / "encoder")
    out, err = command("train", feed, more, "--out", model, "--minutes", 0.005, "--pretrained", encoder)
    assert json.loads(out) == read_card(model)
    assert (read_card(model)["titles"], err.count("no title")) == (13, 1)
    for flags in ([], ["--recover"]):
        command("rewrite", feed, "--generator", model, "--out", tmp_path / "out.csv", *flags)
        assert all(sorted(row[1].split()) == sorted(row[2].split()) for row in rows(tmp_path / "out.csv")[1:])
    assert json.loads(command("evaluate", more, "--generator", model, "--json")[0])["same_words"] == 100


def test_train_refuses_too_few_titles_and_a_bad_time(feed, tmp_path):
    with pytest.raises(CommandError, match="at least 10 titles"):
        command("train", feed, "--out", tmp_path / "model")
    with pytest.raises(CommandError, match="minutes above zero"):
        command("train", feed, "--out", tmp_path / "model", "--minutes", 0)
