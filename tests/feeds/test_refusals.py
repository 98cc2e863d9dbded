"""Any bytes give products or one clear line, quickly and in little memory."""

import gzip
import json
import random
import struct
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.feeds import limits
from annotations.feeds.errors import FeedError
from tests.feeds.samples import image_of, ods_of, xlsx_of, zip_of
from tests.feeds.test_formats import FORMS

CSV = "id,title\n1,Mug\n"
REFUSED = {
    "is empty": " \n,,\n",
    "only a header": "id,title\n",
    "no products. Line 2: no title": "id,title\n1,\n",
    "holds no rows": "<rss><channel/></rss>",
    "is not a table": image_of(kind="JPEG"),
    "is a web page": "<!DOCTYPE html><title>Sign in</title>",
    "Line 3 is not valid XML": "\n<rss><item>\n<title>Salt & pepper</title></item></rss>",
    "Line 2 is not valid JSON": '[{"title": "Mug"},\n{"title": }]',
    "JSON is cut short": '[{"title": "Mug"},',
    "goes on after": '[{"title": "Mug"}]\n[{"title": "Cup"}]',
    "ZIP is damaged": zip_of({"a.csv": CSV})[:-10],
    "compressed file is damaged": gzip.compress(CSV.encode())[:-10],
    "holds no table": zip_of({"a.jpg": ""}),
    'more than one table: "a.csv", "b.xlsx"': zip_of({"a.csv": CSV, "b.xlsx": ""}),
    'escapes its folder: "../a.jpg"': zip_of({"a.csv": CSV, "../a.jpg": ""}),
    "escapes its folder: .C:": zip_of({"a.csv": CSV, "C:\\a.jpg": ""}),
    "unusual compression": zip_of({"a.csv": CSV}, zipfile.ZIP_BZIP2),
    "not a workbook that can be read": zip_of({"[Content_Types].xml": "", "word/document.xml": ""}),
    "more than 2,000 columns": "title" + ",x" * 2000,
    "JSON is nested": "[" * 100_000,
    "XML is nested": "<a>" * 100,
    "declares entities": '<!DOCTYPE a [<!ENTITY e SYSTEM "notes.txt">]><a><item><title>&e;</title></item></a>',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_fault_in_the_file_is_named(read, cause):
    with pytest.raises(FeedError, match=cause):
        read(REFUSED[cause])


@pytest.mark.parametrize("encoding", ["klingon", "base64", "utf-16"])
def test_a_wrong_encoding_is_named(read, encoding):
    with pytest.raises(FeedError, match=encoding):
        read(CSV, encoding=encoding)


@pytest.mark.parametrize(
    ("limit", "value", "cause"), [("MAX_ROWS", 2, "more than 2 rows"), ("MAX_BYTES", 20, "is larger than")]
)
def test_a_file_is_read_up_to_a_limit_and_refused_past_it(read, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)

    assert len(read("title\nMug\nCup\n").products) == 2
    with pytest.raises(FeedError, match=cause):
        read("title\nMug\nCup\nA third row\n")


def laughs():
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    return f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]><rss><item><title>&e11;</title></item></rss>'


def distant_cell(row, column):
    return xlsx_of(Sheet=[["title"], ["Mug"], *[[]] * row, [None] * column + ["x"]])


def crowded_zip():
    one = zip_of({"a": ""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    directory = one[start:end] * 1_000_000
    return one[:start] + directory + one[end : end + 12] + struct.pack("<I", len(directory)) + one[end + 16 :]


BOMBS = {
    "zip": (lambda: zip_of({"a.csv": b"title\n" + b"\n" * 2**26}), "compression bomb"),
    "gzip of one line": (lambda: gzip.compress(b"title\n") + gzip.compress(b"a" * 2**24) * 600, "bomb|longer than"),
    "gzip of line ends": (
        lambda: gzip.compress(b"title\n") + gzip.compress(b"\n" * 2**24) * 600,
        "bomb|5,000,000 rows",
    ),
    "entities": (laughs, "declares entities"),
    "a cell in the far corner": (lambda: distant_cell(1_000_000, 16_000), "too many cells"),
    "a distant cell": (lambda: distant_cell(9_000, 10_000), "too many cells"),
    "repeated cells": (lambda: ods_of([["title"]], repeat=10**6), "too many cells|damaged"),
    "no row that fits": (lambda: "id,title\n" + "1,a,b\n" * 4_000_000, "rows cannot be read, as in line 2"),
    "rows of commas": (lambda: gzip.compress(b"title" + b"," * 2**21 + b"\n", 1) * 100, "2,000 columns"),
    "a field repeated": (lambda: "<rss><item>" + "<a>x</a>" * 400_000 + "</item></rss>", "no title column"),
    "a long key over many": (lambda: json.dumps([{"k" * 10**6: dict.fromkeys(range(10**5))}]), "no title column"),
    "a directory of millions": (crowded_zip, "too many files"),
    "quotes that never close": (lambda: "id,title\n" + 'a","b\n' * 100_000, "never closed"),
}
CAPPED = """
import resource, sys
from annotations.feeds.errors import FeedError
from annotations.feeds.reader import open_feed
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
try:
    with open_feed(sys.argv[1]) as feed:
        list(feed)
except FeedError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory")
@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused_under_a_cap_on_memory_and_time(file_of, name):
    make, causes = BOMBS[name]
    said = subprocess.run([sys.executable, "-c", CAPPED, file_of(make())], capture_output=True, text=True, check=True)

    assert any(cause in said.stdout for cause in causes.split("|")), said.stdout


def check_products_or_one_line(read, content):
    try:
        products = read(content).products
    except FeedError as error:
        lines = str(error).splitlines()
    else:
        texts = [text for p in products for text in (p.id, p.title, p.brand, *p.attributes, *p.attributes.values())]
        assert b"\0" not in "".join(texts).encode()  # PostgreSQL stores neither NUL nor half a surrogate pair
        assert len({product.id for product in products}) == len(products) > 0
        return
    assert len(lines) == 1


PIECES = [*',;\t\n\r"{}[]:<>/&#\0 é', "id", "title", "Handle", "Parent", "variable", "<item>", "</item>", "\\ud800"]


@settings(max_examples=300)
@given(st.binary(max_size=200) | st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_bytes_give_products_or_one_line(read, content):
    check_products_or_one_line(read, content)


def damaged(content, rng):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.choice([0, 1, 1, 1, 9])] = rng.choice([rng.randbytes(1), rng.choice(PIECES).encode()])
    return bytes(content)


SEEDS = {name: FORMS[name] for name in ("csv", "tabs", "utf-16", "json in a wrapper", "json lines", "rss", "xls")}
SEEDS |= {"zip": zip_of({"a.csv": CSV}), "gzip": gzip.compress(CSV.encode(), mtime=0)}


@pytest.mark.parametrize("form", SEEDS)
def test_a_damaged_file_gives_products_or_one_line(read, form):
    rng = random.Random(form)
    for _ in range(10 if form == "xls" else 100):  # each workbook takes a process
        check_products_or_one_line(read, damaged(SEEDS[form], rng))
