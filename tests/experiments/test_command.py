import io
import json

import pytest
from django.core.management import CommandError, call_command

# Table 5 of the paper: the first and second gaps in CPB, CPC and CTR, in percent, and the changes that it prints.
PAPER = {
    "MY": {"cpb": (1.75, -15.23, -16.98), "cpc": (1.81, -1.01, -2.82), "ctr": (-0.58, 9.93, 10.51)},
    "PH": {"cpb": (-0.19, -12.14, -11.95), "cpc": (5.15, 3.53, -1.62), "ctr": (0.10, 7.01, 6.91)},
    "SG": {"cpb": (-0.80, -12.44, -11.64), "cpc": (-0.19, 0.17, 0.36), "ctr": (2.52, 7.85, 5.33)},
}
CURRENCIES = {"MY": "MYR", "PH": "PHP", "SG": "SGD"}
GROUPS = "id,group\n" + "".join(f"C{n},control\nT{n},Test\n" for n in range(40))


def paper_report(period):
    lines = ["Item ID,Country,Currency code,Impr.,Clicks,Cost,Conversions"]
    for country, gaps in PAPER.items():
        cpb, cpc, ctr = (1 + gaps[metric][period] / 100 for metric in ("cpb", "cpc", "ctr"))
        for n in range(40):
            place, clicks = f"{country},{CURRENCIES[country]},{10**7 * (n + 1)}", 10**5 * (n + 1)
            lines.append(f"c{n},{place},{clicks},{clicks / 2:.2f},{clicks / 50:.2f}")
            cost = clicks * ctr * cpc / 2
            lines.append(f"t{n},{place},{round(clicks * ctr)},{cost:.2f},{cost / 25 / cpb:.2f}")
    return "\n".join(lines)


BEFORE, AFTER = paper_report(0), paper_report(1)


@pytest.fixture
def run(tmp_path):
    def run(*options, groups=GROUPS, before=BEFORE, after=AFTER):
        paths = [tmp_path / f"{name}.csv" for name in ("groups", "before", "after")]
        for path, text in zip(paths, (groups, before, after), strict=True):
            path.write_text(text)
        call_command("experiment", *paths, *options, stdout=(out := io.StringIO()), stderr=(err := io.StringIO()))
        return json.loads(out.getvalue()) if "--json" in options else out.getvalue(), err.getvalue()

    return run


def test_counts_with_the_papers_gaps_give_its_changes(run):
    table, warnings = run("--json")
    for country, metrics in PAPER.items():
        for metric, expected in metrics.items():
            found = table[country][metric]
            assert [round(100 * found[name], 2) for name in ("first", "second", "change")] == list(expected)
            assert found["interval"][0] < found["change"] < found["interval"][1]
    assert table["MY"]["cpb"]["verdict"] == table["all"]["ctr"]["verdict"] == "better"
    assert "before.csv: 240 of 240 rows matched, for 80 products." in warnings


def test_currencies_are_never_added_up(run):
    table, warnings = run("--json")
    assert table["all"]["cpc"]["change"] is table["all"]["cpb"]["change"] is None
    assert "MYR, PHP, SGD, which are never added up" in warnings
    unplaced, _ = run("--json", "--map", "country=")
    assert list(unplaced) == ["all", "all, MYR", "all, PHP", "all, SGD"]
    assert unplaced["all, MYR"] == table["MY"]


def test_a_country_in_one_period_only_is_named(run):
    table, warnings = run("--json", after=AFTER.replace(",SG,", ",Singapore,").replace(",MY,MYR", ",my,myr"))
    assert 'Only one report has traffic in "SG", "Singapore".' in warnings
    assert (table["SG"]["ctr"]["change"], round(table["MY"]["cpb"]["change"], 4)) == (None, -0.1698)


def test_cpb_says_where_its_buyers_are_from(run):
    assert "CPB (cost per buyer, from conversions)\nCountry" in (text := run()[0])
    assert "-16.98" in text
    assert "CPB (cost per buyer)\n" in run("--map", "buyers=Conversions")[0]
    assert run("--json", "--map", "conversions=")[0]["MY"]["cpb"]["change"] is None


def test_variants_are_resampled_as_one(run):
    units = "id,group,unit\n" + "".join(f"C{n},control,c{n % 10}\nT{n},test,t{n % 10}\n" for n in range(40))
    (low, high), (unit_low, unit_high) = (
        run("--json", groups=groups)[0]["MY"]["ctr"]["interval"] for groups in (GROUPS, units)
    )
    assert unit_high - unit_low > 1.5 * (high - low)


def test_ids_that_differ_only_in_case_are_left_out_of_a_lower_cased_report(run):
    assert "3 were left out" in run(groups=GROUPS + "c0,test\n")[1]


def test_too_few_products_give_figures_without_an_interval(run):
    found = run("--json", groups="id,group\nc1,control\nt1,test\n")[0]["MY"]["cpb"]
    assert (round(found["change"], 4), found["interval"], found["verdict"]) == (-0.1698, None, "unknown")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"groups": "id,group\nx,control\ny,test\n"}, "before.csv: None of the report's 240 rows matches a product"),
        ({"groups": "id,group\nc1,A\n"}, "groups.csv: Line 2: .* must be control or test"),
        ({"groups": GROUPS + "C1,test\n"}, "is in both groups"),
        ({"groups": "id,group\nc1,test\n"}, "needs products in both groups"),
        ({"groups": BEFORE}, "groups.csv: The groups need the columns id and group"),
        ({"after": GROUPS}, "after.csv: This is not a product report"),
        ({"before": f"2026-04-01 - 2026-04-30\n{BEFORE}", "after": f"2026-03-01 - 2026-03-31\n{AFTER}"}, "swapped"),
    ],
)
def test_bad_input_ends_on_its_cause(run, files, message):
    with pytest.raises(CommandError, match=message):
        run(**files)
