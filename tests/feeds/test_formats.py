"""The same products in every format, and as people really save them."""

import csv
import gzip
import io
import json
from xml.sax.saxutils import escape

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from annotations.feeds.errors import FeedError
from tests.feeds.samples import ods_of, xls_of, xlsx_of, zip_of

ROWS = [
    ["id", "title", "brand", "gtin"],
    ["00123", 'Café mug, 3" tall; blue', "None", "04006381333931"],
    ["7", "Plate | 28 cm", "NA", ""],
]
EXPECTED = [
    ("00123", 'Café mug, 3" tall; blue', "None", {"gtin": "04006381333931"}),
    ("7", "Plate | 28 cm", "NA", {}),
]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def delimited(rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def xml_items(tag):
    fields = ("".join(f"<g:{name}>{escape(text)}</g:{name}>" for name, text in each.items()) for each in RECORDS)
    return "".join(f"<{tag}>{inner}</{tag}>\n" for inner in fields)


RSS = f'<rss xmlns:g="http://base.google.com/ns/1.0"><channel><title>Shop</title>{xml_items("item")}</channel></rss>'
FORMS = {
    "csv": delimited(),
    "semicolons": delimited(delimiter=";"),
    "bars": delimited(delimiter="|"),
    "tabs": delimited(delimiter="\t"),
    "tabs without quoting": "\n".join("\t".join(row) for row in ROWS),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "padded": delimited(quoting=csv.QUOTE_ALL).replace('","', '" , "').replace("\r\n", "  \n"),
    "old Mac line ends": delimited(lineterminator="\r"),
    "Excel's separator line": "sep=;\r\n" + delimited(delimiter=";"),
    "title rows": 'Products, spring range\n"Exported by: Name"\n\n' + delimited(delimiter=";"),
    "a title row that says title": "Title,Spring range\n" + delimited(),
    "comment rows": delimited([["# Required | id", "# Required | title", "# Optional", "# Optional"], *ROWS]),
    "empty rows": delimited([[], ROWS[0], ["", "", " ", ""], ROWS[1], [], ROWS[2], []]),
    "empty columns": delimited([["", *row, "", ""] for row in ROWS]),
    "short rows": delimited([*ROWS[:2], ROWS[2][:3]]),
    "shouted headers": delimited([[" ID ", "Product_Title", "g:Brand", "gtin"], *ROWS[1:]]),
    "ids as formulas": delimited().replace("00123", '="00123"'),
    **{name: delimited().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "json": json.dumps(RECORDS, indent=2),
    "json in a wrapper": json.dumps({"title": "Shop", "links": [{"rel": "next"}], "data": {"products": RECORDS}}),
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "rss": RSS,
    "rss after an empty line": f'\n<?xml version="1.0"?>{RSS}',
    "rss in Latin-2": f'<?xml version="1.0" encoding="ISO-8859-2"?>{RSS}'.encode("iso-8859-2"),
    "rss that misstates its encoding": f'<?xml version="1.0" encoding="UTF-8"?>{RSS}'.encode("utf-16"),
    "atom": f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Shop</title>{xml_items("entry")}</feed>',
    "xlsx": xlsx_of(Products=ROWS),
    "xlsx behind a sheet of notes": xlsx_of(Notes=[["Read me"]], Empty=[], Products=[["Spring range"], [], *ROWS]),
    "xls": xls_of(ROWS),
    "ods": ods_of(ROWS),
}


def essentials(products):
    return [(product.id, product.title, product.brand, product.attributes) for product in products]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_products(read, form):
    result = read(FORMS[form])

    assert (essentials(result.products), result.problems) == (EXPECTED, [])


@pytest.mark.parametrize("form", ["csv", "utf-16", "json", "rss", "xlsx"])
def test_packing_makes_no_difference(read, form):
    content = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    beside = {"README.txt": "Our export", "__MACOSX/shop/._feed.csv": "", "shop/a.jpg": ""}

    for packed in (gzip.compress(content), zip_of({"shop/feed.csv": content, **beside})):
        assert essentials(read(packed).products) == EXPECTED


CELLS = st.text(st.sampled_from("ab1é\"'\\,;|\t\n #"), max_size=8).map(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;|"), st.booleans())
def test_whatever_the_csv_module_writes_is_read_back(read, rows, delimiter, quote_all):
    table = [["id", "a", "title", "b"], *([str(n), a, "Mug", b] for n, (a, b) in enumerate(rows))]
    text = delimited(table, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)

    assert [(each.attributes.get("a", ""), each.attributes.get("b", "")) for each in read(text).products] == rows


@pytest.mark.parametrize(("sep", "third"), [("\t", 'Tray 12"'), (",", 'Tray 12" wide')])
def test_a_stray_quote_spoils_no_other_row(read, sep, third):
    titles = ['"Big mug', "Plate", third, '"Sea" bowl', '"Cup']
    text = "".join(f"{n}{sep}{title}{sep}Acme\n" for n, title in enumerate(titles))

    assert read(f"id{sep}title{sep}brand\n{text}").pairs == [(str(n), title) for n, title in enumerate(titles)]


def test_two_stray_quotes_that_make_valid_csv_are_pointed_out(read):
    (problem,) = read('id,title,brand\n1,"Big mug,Acme\n2,Tray 12",Acme\n').problems

    assert problem.startswith("line 2: the title runs over several lines")


def test_lines_are_those_of_the_file(read):
    result = read('Export\n\nid,title,description\n1,Mug,"two\nlines"\n\n2,,\n3,Plate,big, round\n4,Bowl,\n')

    assert [product.line for product in result.products] == [4, 9]
    assert result.problems == [
        "line 7 skipped: no title",
        "line 8 skipped: 4 cells under 3 headers: a separator in a cell needs quotes",
    ]


def test_a_list_of_titles_keeps_its_commas(read):
    assert [title for _, title in read('Title\nMug, blue, 1\n"Plate; big"\n').pairs] == ["Mug, blue, 1", "Plate; big"]


def test_an_accent_far_into_a_file_decides_its_encoding(read):
    text = "id,title\n" + "".join(f"{n},{'Mug ' * 50}\n" for n in range(2000)) + "x,Café\n"

    assert [read(text.encode(name)).pairs[-1] for name in ("utf-8", "cp1252")] == [("x", "Café")] * 2


def test_numbers_in_sheets_and_json_keep_their_digits(read):
    sheet = xlsx_of(Sheet=[["id", "title", "price", "sale"], [4006381333931, "Mug", 0.1 + 0.2, True]])
    document = '[{"id": 12345678901234567890, "title": "Mug", "price": 1.50, "sale": null}]'

    assert essentials(read(sheet).products) == [("4006381333931", "Mug", "", {"price": "0.3", "sale": "true"})]
    assert essentials(read(document).products) == [("12345678901234567890", "Mug", "", {"price": "1.50"})]


def test_zeros_that_a_number_format_shows_are_kept(read):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet("Notes")
        sheet, five_digits = book.add_worksheet("Products"), book.add_format({"num_format": "00000"})
        sheet.write_row(2, 26, ["id", "title"], five_digits)
        sheet.write_row(3, 26, [123, "Mug"], five_digits)
        sheet.write_row(4, 26, [124, "Cup"])

    assert read(buffer.getvalue()).pairs == [("00123", "Mug"), ("124", "Cup")]


def test_a_sheet_is_chosen_by_name_or_number(read):
    book = xlsx_of(Mugs=[["id", "title"], [1, "Mug"]], Plates=[["id", "title"], [2, "Plate"]])

    assert [read(book, sheet=sheet).pairs[0][1] for sheet in ("", "plates", "2")] == ["Mug", "Plate", "Plate"]
    with pytest.raises(FeedError, match=r'no sheet "3"\. Its sheets are "Mugs", "Plates"'):
        read(book, sheet="3")


def test_nested_json_is_flattened_and_a_late_key_still_counts(read):
    plain = [{"id": n, "name": "Mug"} for n in range(150)]
    late = {"id": "x", "name": "Cup", "brand": {"name": "Acme"}, "images": [{"src": "a.jpg"}, {"src": "b.jpg"}]}
    product = read(json.dumps([*plain, late | {"tags": ["a\0", "\ud800b"]}])).products[-1]

    assert (product.brand, product.image, product.attributes) == ("Acme", "a.jpg", {"tags": "a, b"})


def test_json_longer_than_the_reading_window_keeps_its_lines(read):
    document = json.dumps({"items": [{"id": n, "title": "Mug " * 30} for n in range(5000)]}, indent=1)

    assert [product.line for product in read(document).products] == list(range(3, 20_003, 4))


def test_one_json_product_is_not_taken_for_its_variants(read):
    assert read('{"id": 1, "title": "Mug", "variants": [{"id": 2, "title": "Red"}]}').pairs == [("1", "Mug")]


def test_a_broken_json_line_is_skipped_alone(read):
    result = read('{"id": 1, "title": "Mug"}\n{"id": 2, "ti\n[]\n{"id": 3, "title": "Cup"}\n')

    assert result.pairs == [("1", "Mug"), ("3", "Cup")]
    assert [problem[:24] for problem in result.problems] == ["line 2 skipped: not vali", "line 3 skipped: not a JS"]


def test_xml_items_give_nested_repeated_and_marked_up_fields(read):
    (product,) = read("""<feed><entry>
        <title>Page title</title><g:title><![CDATA[Mug & lid]]></g:title><g:id>1</g:id><link href="https://a.example/1"/>
        <summary type="xhtml"><div><p>Holds&nbsp;tea.</p><p>Blue.</p></div></summary>
        <g:shipping><g:country>GB</g:country></g:shipping><g:shipping><g:country>IE</g:country></g:shipping>
    </entry></feed>""").products

    assert (product.title, product.description) == ("Mug & lid", "Holds tea. Blue.")
    assert product.attributes == {"link": "https://a.example/1", "shipping.country": "GB, IE"}
