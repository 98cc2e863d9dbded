from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.feeds.ad_reports import read_ad_report
from annotations.feeds.amounts import read_amount
from annotations.feeds.errors import FeedError
from annotations.feeds.options import ReadOptions
from tests.feeds.samples import xlsx_of

DOWNLOAD = """Product report
"March 1, 2026 - March 31, 2026"
Day,Item ID,Title,Impr.,Clicks,CTR,Currency code,Avg. CPC,Cost,Conversions
2026-03-01,a1,"Mug, 12"" wide","1,042",31,2.98%,USD,43.03,"1,333.89",1.50
2026-03-02,a1,Mug,8,0, --,USD, --,0.00, --
Total: Products, --, --,"1,050",31,2.95%,USD,43.03,"1,333.89",1.50
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "report").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_ad_report(path, ReadOptions())

    return read


@pytest.mark.parametrize(
    "content",
    [
        DOWNLOAD,
        "Item ID\tImpr.\tClicks\tCurrency code\tCost\tConversions\na1\t1.050\t31\tUSD\t1.333,89\t1,5\n".encode(
            "utf-16"
        ),
        "Artikel-ID;Impressionen;Klicks;Währungscode;Kosten;Conversions\na1;1\u202f050;31;USD;1 333,89;1,500\n",
        'id,impressions,clicks,cost,conversions\na1,1050.0,31,"USD 1,333.89",1.500\n',
        xlsx_of(
            Sheet=[["Item ID", "Impr.", "Clicks", "Currency", "Cost", "Conv."], ["a1", 1050, 31, "USD", 1333.89, 1.5]]
        ),
    ],
    ids=range(5),
)
def test_every_spelling_gives_the_same_totals(read, content):
    report = read(content)
    assert report.keys == [("a1", "", "USD")]
    assert report.totals.tolist() == [[1050, 31, 1333.89, 1.5, 0]]


def test_days_and_rows_are_counted(read):
    report = read(DOWNLOAD)
    assert (report.rows.tolist(), report.dates) == ([2], (date(2026, 3, 1), date(2026, 3, 2)))
    assert read(DOWNLOAD.replace("Day", "Note")).dates == (date(2026, 3, 1), date(2026, 3, 31))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Headline 1,Campaign,Impr.,Clicks,Cost\nx,y,1,1,1\n", "looks like an ad report"),
        ("Campaign,Impr.,Clicks,Cost\ny,1,1,1\n", "looks like a campaign report"),
        ("id,title\n1,Mug\n", "no column for impressions or clicks or cost"),
        ("Item ID,Impr.,Clicks,Cost\nTotal: Account,1,1,1\n", "no product rows"),
        ("Item ID,Impr.,Clicks,Cost\na,1,1,1.234\n", '"1.234" could be thousands or a fraction'),
        ("Item ID,Impr.,Clicks,Cost\na,1,1,1\nb,< 10,1,1\n", 'Line 3: "< 10" is not'),
        ("Item ID,Impr.,Clicks,Cost\na,1,1,1.2K\n", 'Line 2: "1.2K" is not'),
        ("Item ID,Impr.,Clicks,Cost\na,1,042,1,1\n", "Line 2 cannot be read"),
    ],
)
def test_a_report_that_cannot_be_trusted_is_refused_with_its_cause(read, content, message):
    with pytest.raises(FeedError, match=message):
        read(content)


@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]))
def test_amounts_with_cents_read_back(cents, marks):
    spelled = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert read_amount(spelled).value == cents / 100


@given(st.text("01,. $e-", max_size=9), st.booleans())
def test_any_text_is_an_amount_or_a_value_error(text, whole):
    with suppress(ValueError):
        assert read_amount(text, whole=whole).value >= 0
