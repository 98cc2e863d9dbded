import json

import pytest
from django.core.management import CommandError, call_command

from annotations.feeds.errors import FeedError, MissingColumnError
from annotations.feeds.markup import html_to_text
from annotations.feeds.tables import open_table


def test_every_field_is_read_and_the_rest_kept(read):
    (product,) = read(
        "id,title,brand,product_type,image_link,description,item_group_id,Colour,Colour,\n"
        "1,Mug  &amp; lid,B&amp;Q,Home &gt; Mugs,a.jpg,<p>Big</p><p>mug</p>,g,red,blue,x\n"
    ).products

    assert (product.title, product.brand, product.category) == ("Mug & lid", "B&Q", "Home > Mugs")
    assert (product.image, product.description, product.group) == ("a.jpg", "Big mug", "g")
    assert product.attributes == {"Colour": "red", "Colour (9)": "blue", "Column 10": "x"}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<ul><li>One</li><li>T<b>w</b>o</li></ul>", "One Two"),
        ('<style>p {}</style><!-- <p>x --><img alt="a > b">Mug<script>go()', "Mug"),
        ("&lt;p&gt;Salt &amp;amp; pepper&lt;/p&gt;", "Salt & pepper"),
        ("Fits <10 kg and >2 kg, ask <help@shop.example>", "Fits <10 kg and >2 kg, ask <help@shop.example>"),
        ("Pens&notebooks&nbsp;&copy; <br/>2020", "Pens&notebooks © 2020"),
    ],
)
def test_html_becomes_text(markup, text):
    assert html_to_text(markup) == text


@pytest.mark.parametrize(
    ("cell", "first"),
    [
        ("https://a.example/1.jpg, https://a.example/2.jpg", "https://a.example/1.jpg"),
        ("https://a.example/w_5,h_5/1|https://a.example/2", "https://a.example/w_5,h_5/1"),
        ("red, large.JPG; blue.jpg", "red, large.JPG"),
    ],
)
def test_the_first_of_several_images_is_taken(read, cell, first):
    assert read(f"title\timages\nMug\t{cell}\n").products[0].image == first


def test_an_empty_cell_falls_back_to_the_next_column_for_its_field(read):
    result = read(
        "id\ttitle\tstructured_title\tproduct_type\tgoogle_product_category\n"
        '1\t\ttrained_algorithmic_media:"Tray, 12"" wide"\t\tHome\n'
    )

    assert (result.pairs, result.products[0].category) == ([("1", 'Tray, 12" wide')], "Home")


def test_totals_comments_and_repeated_headers_are_listed_and_lookalikes_kept(read):
    result = read(
        "brand,title,id,stock\nTotal,Engine oil,#1,3\n# seasonal\nbrand,title,id,stock\n# 1 Dad,Mug,2,4\nTOTAL:,,,7\n"
    )

    assert result.pairs == [("#1", "Engine oil"), ("2", "Mug")]
    assert result.problems == [
        "line 3 skipped: a comment",
        "line 4 skipped: the header again",
        'line 6 skipped: a total: "TOTAL:"',
    ]


def test_the_first_row_with_an_id_is_kept(read):
    result = read("id,title\na,Mug\nA,Cup\na,Plate\n")

    assert result.pairs == [("a", "Mug"), ("A", "Cup")]
    assert result.problems == ['line 4 skipped: the id "a" is already used on line 2']


def test_made_up_ids_are_distinct_and_survive_sorting(read):
    before, after = read("title\nMug\nCup\nMug\n"), read("title\nBowl\nCup\nMug\nMug\n")

    assert len(dict(before.pairs)) == 3
    assert set(before.pairs) < set(after.pairs)
    assert before.problems == []


def test_missing_and_rounded_ids_are_pointed_out(read):
    result = read("id,title\n,Mug\n4.00638E+12,Cup\n4.00638E+12,Bowl\n")

    assert [title for _, title in result.pairs] == ["Mug", "Cup", "Bowl"]
    assert result.problems[0] == f"line 2: no id, so it was given {result.pairs[0][0]}"
    assert result.problems[1].startswith("line 3: a spreadsheet has rounded the id to 4.00638E+12")


def test_other_headers_are_mapped_by_hand(read):
    text = "Preisliste\n\nNr;Titel;name;brand\n1;Tasse;intern;Acme\n2;Teller;intern;Acme\n"
    result = read(text, mapping={"id": "nr", "title": "Titel", "brand": ""})

    assert result.pairs == [("1", "Tasse"), ("2", "Teller")]
    assert result.products[0].attributes == {"name": "intern", "brand": "Acme"}
    with pytest.raises(MissingColumnError, match='no column "Marke"'):
        read(text, mapping={"brand": "Marke"})
    with pytest.raises(FeedError, match='no field "colour"'):
        read(text, mapping={"colour": "Nr"})


@pytest.mark.parametrize(
    "text", ["Preisliste, Mai\n\nNr;Titel\n1;Tasse, rot\n2;Teller\n", '{"waren": [{"Nr": 1, "Titel": "Tasse"}]}']
)
def test_without_a_title_column_the_headers_are_offered(read, text):
    with pytest.raises(MissingColumnError, match="no title column") as refusal:
        read(text)

    assert refusal.value.headers == ["Nr", "Titel"]


@pytest.mark.parametrize("text", ["Handle,Vendor,Option\nmug,Acme,Title\n", "Nr,Artikel,Option\n1,Tasse,Title\n"])
def test_a_product_that_says_title_is_not_taken_for_the_header(read, text):
    with pytest.raises(MissingColumnError, match="no title column"):
        read(f"{text}2,Cup,Size\n")


def test_category_numbers_become_paths(read, tmp_path):
    (taxonomy := tmp_path / "taxonomy.txt").write_text("# Version: 1\n187 - Apparel > Shoes\n")
    text = "title,google_product_category\nBoot,187\nMug,9\n"

    assert [product.category for product in read(text, taxonomy=taxonomy).products] == ["Apparel > Shoes", "9"]
    taxonomy.write_text("Apparel > Shoes\n")
    with pytest.raises(FeedError, match="with ids"):
        read(text, taxonomy=taxonomy)


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,Variant SKU,Image Src",
        "URL handle,Title,Description,Vendor,Type,Option1 name,Option1 value,SKU,Product image URL",
    ],
)
def test_shopify_variants_fold_into_their_product(read, header):
    result = read(
        f"{header}\ncup,,,,,,L,C2,\nmug,Mug,<p>Big</p>,Acme,Mugs,Size,S,'001,\nmug,,,,,,M,'002,mug.jpg\n"
        "mug,Mug,,,,,M,,side.jpg\ncup,Cup,,,,Size,S,C1,\nmug,,,,,,,,back.jpg\nlost,,,,,,S,,\n"
    )
    mug, cup = result.products

    assert (result.feed.platform, result.pairs, result.feed.folded) == ("Shopify", [("mug", "Mug"), ("cup", "Cup")], 4)
    assert (mug.brand, mug.category, mug.image, mug.description, mug.group) == ("Acme", "Mugs", "mug.jpg", "Big", "mug")
    assert (mug.attributes["Size"], cup.attributes["Size"]) == ("S, M", "S, L")
    assert mug.attributes[header.split(",")[7]] == "001, 002"
    assert result.problems == ["line 8 skipped: no title"]


@pytest.mark.parametrize(
    ("header", "mapping"),
    [
        ("ID,Type,SKU,Name,Categories,Parent", {}),
        ("ID,Typ,Artikelnummer,Name,Kategorien,Übergeordnet", {"category": "Kategorien", "group": "Übergeordnet"}),
    ],
)
def test_woocommerce_variations_join_their_parent(read, header, mapping):
    rows = '3,variation,,Mug - Blue,,id:1\n1,variable,mug,Mug,"Sale, Home > Cups\\, mugs",\n'
    result = read(f"{header}\n{rows}2,variation,,Mug - Red,,mug\n4,simple,,'+1 Plate,Home,\n", mapping=mapping)

    assert result.feed.platform == "WooCommerce"
    assert sorted((product.id, product.title, product.group, product.category) for product in result.products) == [
        ("1", "Mug", "1", "Home > Cups, mugs"),
        ("2", "Mug - Red", "1", "Home > Cups, mugs"),
        ("3", "Mug - Blue", "1", "Home > Cups, mugs"),
        ("4", "+1 Plate", "", "Home"),
    ]


def test_an_ad_report_gives_ads(read):
    result = read(
        'Ad report\n"May 1 - May 2"\nAd status,Headline,Headline 1,Headline 2,Description 1,Clicks\n'
        "Enabled, --,Fresh Mugs,Buy Mugs,Hand-thrown mugs.,3\nPaused, --, --, --,No headline yet.,0\n"
        'Total: Account, --, --, --, --,"1,042"\n'
    )

    assert result.feed.kind == "headline"
    assert [(ad.title, ad.description) for ad in result.products] == [
        ("Fresh Mugs", "Hand-thrown mugs."),
        ("", "No headline yet."),
    ]


def test_an_ad_needs_only_something_to_write_from_and_keeps_its_id_under_a_new_headline(read):
    text = "Ad group,Headline 1,Final URL\nMugs,{0},https://a.example\nCups,{0},https://a.example\nPlates,,\n"
    before, after = read(text.format("")), read(text.format("Fresh Mugs"))

    assert list(dict(before.pairs)) == list(dict(after.pairs))
    assert (len(after.pairs), after.problems) == (2, ["line 4 skipped: no headline, description, keywords or link"])


def test_shopify_rows_fold_by_handle_when_another_column_is_the_id(read):
    result = read("Handle,Title,Variant SKU\nmug,Mug,M1\nmug,,M2\n", mapping={"id": "Variant SKU"})

    assert (result.pairs, result.problems) == ([("M1", "Mug")], [])


def test_any_table_is_read_by_the_names_that_its_caller_gives(file_of):
    columns = {"item": ["item", "pair"], "label": ["label"], "rater": ["rater"]}
    with open_table(file_of("Votes\nLabel;PAIR\ngood;total\nbad;2;x\n"), columns, required=["item", "label"]) as table:
        assert list(table.records()) == [(3, {"item": "total", "label": "good", "rater": ""})]

    assert [problem.line for problem in table.problems] == [4]


def test_inspect_prints_products_and_warns_of_skipped_rows(file_of, capsys):
    path = file_of("Nr,Titel,Farbe\n007,Tasse,rot\n8,,\n")
    call_command("inspect", path, "--json", "--map", "id=Nr", "--map", "Title=Titel")

    printed = capsys.readouterr()
    blank = dict.fromkeys(["brand", "category", "image", "description", "group"], "")
    assert json.loads(printed.out) == {"line": 2, "id": "007", "title": "Tasse", "attributes": {"Farbe": "rot"}} | blank
    assert printed.err == "line 3 skipped: no title\n"


def test_inspect_summarises_and_ends_on_one_line(file_of, capsys):
    call_command("inspect", file_of("id;title;item_group_id\n1;Mug;g\n2;Mug;g\n"))

    assert capsys.readouterr().out.startswith(
        "Format           CSV, semicolons, utf-8\nProducts         2\nDistinct titles  1\nVariant groups   1\n"
    )
    for arguments, cause in ((["nowhere.csv"], "Cannot read nowhere.csv"), (["x", "--map", "id"], "FIELD=COLUMN")):
        with pytest.raises(CommandError, match=cause):
            call_command("inspect", *arguments)
