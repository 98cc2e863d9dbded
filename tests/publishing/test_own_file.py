import codecs
import csv
import gzip
import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from annotations.feeds.errors import FeedError
from annotations.feeds.options import ReadOptions
from annotations.feeds.reader import open_feed
from annotations.feeds.writing import xml_items
from annotations.feeds.writing.edits import Edit, Target
from annotations.feeds.writing.own_file import write_own_file


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "file"

    def write(content, titles, labels=None, **target):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        labels = labels or {}
        with open_feed(path) as feed:
            products = [each for each in feed.products(lambda problem: None) if each.id in titles | labels]
            edits = [Edit(each.line, each.id, titles.get(each.id, ""), labels.get(each.id, "")) for each in products]
        edits.sort(key=lambda edit: edit.line)
        write_own_file(path, ReadOptions(), edits, Target(feed.platform, **target), out := io.BytesIO())
        return out.getvalue()

    return write


def test_only_the_title_changes_in_an_untidy_file(written):
    old = 'My export\r\n\r\nid;"title";note\r\n007; "Mug" ;"two\nlines"\n8;Pan;5" wide\r\n;;\r\n7;Old;\r\nTotal;;3'
    assert written(old, {"007": 'A "B"', "7": "=C;D"}).decode() == old.replace(' "Mug" ', '"A ""B"""').replace(
        "Old", '"=C;D"'
    )


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    ],
)
def test_the_encoding_stays(written, encode):
    old = "id,title\n1,Tasse à café\n2,Crème brûlée\n"
    assert written(encode(old), {"1": "Café"}) == encode(old.replace("Tasse à café", "Café"))
    assert written(gzip.compress(encode(old)), {}) == encode(old)


def test_a_letter_that_the_encoding_lacks_makes_the_file_utf8(written):
    old = "id,title\n1,Mug\n2,Crème brûlée\n"
    assert written(old.encode("cp1252"), {"1": "茶"}) == old.replace("Mug", "茶").encode("utf-8-sig")


def test_shopify_variant_rows_stay_and_a_repeated_title_follows(written):
    old = "Handle,Title,Option1 Value\na,Mug,S\na,,M\na,Mug,L\nb,Pan,S\n"
    assert written(old, {"a": "Cup"}, {"a": "titlelab-1-test"}, label_slot=2).decode() == (
        "Handle,Title,Option1 Value,Google Shopping / Custom Label 2\n"
        "a,Cup,S,titlelab-1-test\na,,M,\na,Cup,L,\nb,Pan,S,\n"
    )


def test_woocommerce_gets_its_own_apostrophe(written):
    old = "ID,Type,SKU,Name,Parent\n2,variation,b,Red,id:1\n1,variable,a,Tee,\n"
    assert written(old, {"1": "+Size Tee", "2": "Blue"}).decode() == old.replace("Tee", "'+Size Tee").replace(
        "Red", "Blue"
    )


def test_a_label_never_overwrites_the_merchants_own(written):
    old = "# Required,# Required,# Optional\nid,title,custom_label_4\n1,Mug,sale\n2,Pan,titlelab-1-test\n3,Pot\n"
    new = written(old, {}, dict.fromkeys("123", "titlelab-2-test"), label_slot=4).decode()
    assert new == old.replace("-1-", "-2-").replace("Pot", "Pot,titlelab-2-test")


CELLS = st.text('ab ,;"\n\té', max_size=6)


@settings(max_examples=60)
@given(st.lists(st.tuples(CELLS, CELLS, st.booleans()), min_size=1, max_size=5), st.sampled_from(",;"), st.booleans())
def test_every_other_cell_survives(written, rows, delimiter, quote_all):
    table = [["id", "note", "title", "more"]] + [[f"p{n}", one, "Old", two] for n, (one, two, _) in enumerate(rows)]
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=int(quote_all)).writerows(table)
    if any(cell.startswith(" ") for row in table for cell in row) and not quote_all:
        return
    titles = {f"p{n}": 'New, "x"; y' for n, row in enumerate(rows) if row[2]}
    new = written(text.getvalue(), titles).decode()
    expected = [[key, one, titles.get(key, title), two] for key, one, title, two in table]
    assert list(csv.reader(io.StringIO(new, newline=""), delimiter=delimiter)) == expected


@settings(max_examples=150)
@given(st.text('a,"\t \r\n', max_size=30), st.sampled_from(",\t"))
def test_broken_rows_are_copied_or_refused_but_never_changed(written, noise, mark):
    old = f"id{mark}title\nfirst{mark}Old\n{noise}\nlast{mark}Old\n"
    try:
        new = written(old, {"first": "New", "last": "New"}).decode()
    except FeedError:
        return
    assert new.replace("New", "Old") == old
    assert f"first{mark}New" in new


RSS = """<?xml version="1.0"?>
<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>
  <!-- <item><g:id>a</g:id><title>Not an item</title></item> -->
  <item>
    <g:id><![CDATA[a]]></g:id>
    <description><![CDATA[</item><title>no</title>]]></description>
    <g:shipping><title>Post</title></g:shipping>
    <title>Mug &amp; Lid</title>
  </item><item><g:id>b</g:id><g:title>Pan</g:title><g:custom_label_1/></item>
</channel></rss>
"""


@pytest.mark.parametrize("block", [100, 101, 107, 113, 131, 4096])
def test_xml_keeps_all_but_the_edited_elements(written, monkeypatch, block):
    monkeypatch.setattr(xml_items, "_BLOCK", block)
    assert written(RSS, {"a": "<Lid>"}).decode() == RSS.replace("Mug &amp; Lid", "&lt;Lid&gt;")
    structured = (
        "<title></title>\n    <g:structured_title><g:digital_source_type>trained_algorithmic_media"
        "</g:digital_source_type><g:content>Lid &amp; Mug</g:content></g:structured_title>"
    )
    new = written(RSS, {"a": "Lid & Mug"}, {"b": "titlelab-1-control"}, structured=True, label_slot=1).decode()
    assert new == RSS.replace("<title>Mug &amp; Lid</title>", structured).replace(
        "<g:custom_label_1/>", "<g:custom_label_1>titlelab-1-control</g:custom_label_1>"
    )
    assert written(new, {"a": "Lid & Mug"}, structured=True).decode() == new


def test_a_workbook_keeps_its_types_formulas_styles_and_other_sheets(written):
    with xlsxwriter.Workbook(old := io.BytesIO()) as book:
        book.add_worksheet("Notes").write(0, 0, "Mug")
        sheet = book.add_worksheet("Products")
        sheet.write_row(2, 2, ["id", "title", "gtin", "total"])
        sheet.write_row(3, 2, ["007", "Mug", 4006381333931], book.add_format({"bold": True}))
        sheet.write_formula(3, 5, "=E4*2", None, 5)
        sheet.write_row(4, 2, [8, "Pan", True])
    new = written(old.getvalue(), {"007": "=Cup <_x0041_>"}, {"8": "titlelab-1-test"}, label_slot=0)

    assert CalamineWorkbook.from_filelike(io.BytesIO(new)).get_sheet_by_name("Products").to_python() == [
        ["id", "title", "gtin", "total", "custom_label_0"],
        ["007", "=Cup <_x0041_>", 4006381333931.0, 5.0, ""],
        [8.0, "Pan", True, "", "titlelab-1-test"],
    ]
    before, after = zipfile.ZipFile(old), zipfile.ZipFile(io.BytesIO(new))
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == ["xl/worksheets/sheet2.xml"]
    assert b"<f>E4*2</f>" in after.read("xl/worksheets/sheet2.xml")
    assert b'<c r="D4" s="1" t="inlineStr">' in after.read("xl/worksheets/sheet2.xml")
