import io
import json
import re
import zipfile
from collections import Counter
from datetime import datetime
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from annotations.exports import Table, as_csv
from annotations.reports import downloads, records
from tests.reports.conftest import Script, csv_rows, run_gsb

RISKY = ["=1+1", "+1 Mug", "-5% Mug", "@home", "{=1+1}", "<r><t>Mug</t></r>", "00123", 'Crème "brûlée",\n杯']


def flattened(figures, path=()):
    if isinstance(figures, dict | list):
        items = figures.items() if isinstance(figures, dict) else enumerate(figures)
        return {key: value for name, inner in items for key, value in flattened(inner, (*path, name)).items()}
    return {path: figures}


def test_the_vote_export_marks_what_does_not_count(full, export, monkeypatch):
    monkeypatch.setattr(records, "PAIRS_PER_BATCH", 4)
    rows = csv_rows(export(full, "votes.csv"))
    assert Counter(row["label"] for row in rows if row["counted"] == "true") == {"good": 28, "same": 9, "bad": 7}
    others = [row for row in rows if row["counted"] == "false"]
    assert Counter((row["purpose"], row["excluded"], row["changed"], bool(row["label"])) for row in others) == {
        ("real", "true", "true", True): 22,
        ("repeat", "false", "true", True): 1,
        ("check", "false", "true", True): 2,
        ("check", "true", "true", True): 1,
        ("real", "false", "false", False): 2,
        ("real", "false", "true", False): 1,
    }
    shown = (
        "rater",
        "baseline_title",
        "candidate_title",
        "candidate_side",
        "choice",
        "milliseconds",
        "generator_version",
    )
    assert [rows[1][column] for column in shown] == ["Bo", "Red Mug", "Mug Red", "right", "right", "2000", "v1"]


def test_an_export_holds_no_vote_of_a_study_made_at_the_same_time(script, export):
    other = Script()
    for _ in range(3):
        script.pair("g")
        other.pair("bb")
    assert [row["label"] for row in csv_rows(export(script, "votes.csv"))] == ["good"] * 3


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json", "jsonl"])
@pytest.mark.parametrize("state", ["open", "closed"])
def test_gsb_reads_an_export_back_to_the_same_figures(full, get, export, tmp_path, ending, state):
    full.hold(full.pair(), "Ann")
    full.pairs("bb", 3)
    full.change(state=state)
    (path := tmp_path / f"votes.{ending}").write_bytes(export(full, path.name))
    read, warnings = run_gsb(path, "--json")
    report = get(full, "report/").json()
    assert flattened(read["by_baseline"]) == pytest.approx(flattened(report["by_baseline"]))
    assert read["interval"] == pytest.approx(report["interval"])
    assert (read["excluded_raters"], warnings) == ([{"rater": "Cy"}], "")


def test_pairs_and_summary_agree_with_the_votes(full, export):
    pairs = [json.loads(line) for line in export(full, "pairs.jsonl").splitlines()]
    assert [sum(pair[label] for pair in pairs) for label in ("good", "same", "bad")] == [28, 9, 7]
    assert Counter(pair["changed"] for pair in pairs) == {True: 23, False: 2}
    original, rules = csv_rows(export(full, "summary.csv"))
    assert (original["good"], original["share_changed"], rules["gsb"], rules["baseline"]) == (
        "28",
        "0.9",
        "-0.5",
        "'=Rules",
    )
    assert json.loads(export(full, "summary.json"))["by_baseline"]["Original"]["good"] == 28


def test_titles_stay_text_in_a_spreadsheet(script, export):
    for title in RISKY:
        script.pair("g", candidate_title=title)
    content = export(script, "votes.csv")
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["candidate_title"] for row in csv_rows(content)] == [f"'{title}" for title in RISKY[:4]] + RISKY[4:]
    workbook = export(script, "votes.xlsx")
    book = CalamineWorkbook.from_filelike(io.BytesIO(workbook))
    header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[header.index("candidate_title")] for row in rows] == RISKY
    assert not re.search(b"<f[ >]", zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml"))
    assert [row["candidate_title"] for row in json.loads(export(script, "votes.json"))] == RISKY


@given(st.lists(st.tuples(st.text(",\"'\r\n\t=-aé "), st.none() | st.floats(allow_nan=False)), max_size=5))
def test_any_text_and_number_survive_csv(rows):
    content = b"".join(as_csv(Table(["text", "number"], [rows[:2], rows[2:]])))
    read = csv_rows(content)
    assert [row["text"] for row in read] == ["'" * text.startswith(tuple("=-\t\r")) + text for text, _ in rows]
    assert [float(row["number"]) if row["number"] else None for row in read] == [number for _, number in rows]


def test_vote_times_are_in_utc(script, export, settings):
    settings.TIME_ZONE = "Asia/Singapore"
    script.vote(script.pair(), "Ann", "g", voted_at=datetime.fromisoformat("2026-03-01T07:30:05.25+08:00"))
    assert csv_rows(export(script, "votes.csv"))[0]["voted_at"] == "2026-02-28T23:30:05Z"


def test_a_workbook_past_the_limit_is_refused(full, get, monkeypatch):
    monkeypatch.setattr(downloads, "MOST_XLSX_ROWS", 30)
    assert "up to 30 votes. Download the CSV" in get(full, "exports/votes.xlsx").json()["detail"]
    assert get(full, "exports/pairs.xlsx").status_code == 200


def test_pseudonyms_leave_no_name_in_any_file(full, export):
    for name in downloads.FILES:
        content = export(full, name, pseudonyms="true")
        if name.endswith("xlsx"):
            content = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
        assert b"Ann" not in content
        assert b"Cy" not in content
    assert {row["rater"] for row in csv_rows(export(full, "votes.csv", pseudonyms="true"))} == {
        "", "Rater 1", "Rater 2", "Rater 3",
    }  # fmt: skip


def test_names_stay_text_in_tables_charts_and_the_document(script, export):
    name = "<b>50% | R&D_\\input{x}\x0b</b>"
    script.pairs("gs", 2, baseline=name, category=name)
    latex = export(script, "table4.tex").decode()
    assert r"{\textless{}b\textgreater{}50\% \textbar{} R\&D\_\textbackslash{}input\{x\} " in latex
    assert r"& 4 & 50.0\% & 50.0\% & 0.0\% & +50.0\% &" in latex
    assert r"| \<b\>50% \| R\&D\_\\input{x} \</b\> | 4 | 50.0% |" in export(script, "table4.md").decode()
    for chart in ("table4.svg", "sequence.svg", "breakdown.svg"):
        assert "<b>50% | R&D" in "".join(ElementTree.fromstring(export(script, chart)).itertext())
    assert b"<b>" not in export(script, "report.html")


def test_the_document_stands_alone_and_has_its_methods(full, export):
    document = export(full, "report.html").decode()
    assert "2 raters cast 44 votes on 22 pairs" in document
    assert "1 rater with 22 votes was excluded" in document
    assert not any(mark in document for mark in ("href=", "src=", "<script", "url("))


def test_the_api_gives_a_file_to_a_client_that_asks_for_its_type(full, researcher, api_of):
    response = api_of(researcher).get(f"/api/studies/{full.study.pk}/exports/votes.csv", HTTP_ACCEPT="text/csv")
    assert response["Content-Disposition"] == 'attachment; filename="spring-titles-votes.csv"'
