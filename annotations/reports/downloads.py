"""Every file that a study's report can be downloaded as, for the page and the API alike."""

from collections.abc import Callable, Iterable
from pathlib import Path

import orjson
from django.contrib.staticfiles import finders
from django.http import Http404, QueryDict, StreamingHttpResponse
from django.template.loader import render_to_string

from annotations import exports
from annotations.downloads import attachment, file_name
from annotations.errors import Refusal
from annotations.reports import charts, records, table4
from annotations.reports.breakdowns import MOST_GROUPS_SHOWN, break_down, dimensions
from annotations.reports.comparison import Comparison
from annotations.reports.content import raters_content, report_content
from annotations.reports.methods import why_this_interval
from annotations.reports.query import chosen_baseline, wants_pseudonyms
from annotations.reports.raters import tally_for_raters
from annotations.reports.tally import Tally
from annotations.stats.sequence import confidence_sequence
from annotations.studies.models import Assignment, Standing, Study

MOST_XLSX_ROWS = 100_000
STYLESHEETS = ("site.css", "reports/reports.css")
OFFERS = {
    "Votes": {"CSV": "votes.csv", "XLSX": "votes.xlsx", "JSON": "votes.json", "JSONL": "votes.jsonl"},
    "Results by pair": {"CSV": "pairs.csv", "XLSX": "pairs.xlsx", "JSON": "pairs.json", "JSONL": "pairs.jsonl"},
    "Summary": {"CSV": "summary.csv", "XLSX": "summary.xlsx", "JSON": "summary.json", "JSONL": "summary.jsonl"},
    "Results table": {"LaTeX": "table4.tex", "Markdown": "table4.md", "SVG": "table4.svg"},
    "Charts": {"GSB over time": "sequence.svg", "GSB by category": "breakdown.svg"},
    "The whole report": {"HTML, in one file": "report.html"},
}
WRITERS = {"csv": exports.as_csv, "xlsx": exports.as_xlsx, "json": exports.as_json, "jsonl": exports.as_jsonl}
TABLES: dict[str, Callable[[Study, QueryDict], exports.Table]] = {
    "votes": lambda study, query: records.votes_table(study, pseudonyms=wants_pseudonyms(query)),
    "pairs": lambda study, query: records.pairs_table(study),
    "summary": lambda study, query: records.summary_table(Tally(study)),
}


def _summary_json(tally: Tally, query: QueryDict) -> str:
    document = records.summary_document(tally, pseudonyms=wants_pseudonyms(query))
    return orjson.dumps(document, default=list, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def _table4(tally: Tally) -> tuple[list[Comparison], int]:
    return list(tally.comparisons.values()), len(tally.exclusions())


def _table4_svg(tally: Tally, query: QueryDict) -> str:
    results = [(each.baseline, each.summary) for each in tally.comparisons.values()]
    note = f"GSB = Good rate - Bad rate, on the pairs that changed. {why_this_interval(tally)}"
    return charts.results_file(f"{tally.study.candidate} against each baseline", note, results)


def _sequence_svg(tally: Tally, query: QueryDict) -> str:
    sequences = [
        (f"Against {each.baseline}", confidence_sequence(each.votes.where(~each.held_back)))
        for each in tally.comparisons.values()
    ]
    note = "GSB on the pairs that changed, inside its 95% confidence sequence."
    return charts.sequences_file(str(tally.study.candidate), note, sequences)


def _breakdown_svg(tally: Tally, query: QueryDict) -> str:
    baseline, by = chosen_baseline(tally, query), query.get("by", "category")
    groups = break_down(tally, baseline, by)
    title = f"{tally.study.candidate} against {tally.baselines[baseline]}, by {dimensions(tally.study)[by].lower()}"
    note = "GSB on the pairs that changed. The 95% intervals hold for all groups at once; small groups have none."
    return charts.results_file(title, note, [(group.name, group) for group in groups[:MOST_GROUPS_SHOWN]])


def _report_html(tally: Tally, query: QueryDict) -> str:
    pseudonyms = wants_pseudonyms(query)
    content = report_content(tally, pseudonyms=pseudonyms) | raters_content(tally, pseudonyms=pseudonyms)
    content["categories"] = [
        (name, break_down(tally, baseline, "category")[:MOST_GROUPS_SHOWN])
        for baseline, name in tally.baselines.items()
    ]
    content["styles"] = [Path(str(finders.find(name))).read_text("utf-8") for name in STYLESHEETS]
    return render_to_string("reports/document.html", content)


DOCUMENTS: dict[str, Callable[[Tally, QueryDict], str]] = {
    "summary.json": _summary_json,
    "table4.tex": lambda tally, query: table4.as_latex(*_table4(tally)),
    "table4.md": lambda tally, query: table4.as_markdown(*_table4(tally)),
    "table4.svg": _table4_svg,
    "sequence.svg": _sequence_svg,
    "breakdown.svg": _breakdown_svg,
    "report.html": _report_html,
}
FILES = [name for offer in OFFERS.values() for name in offer.values()]


def download(*, study: Study, name: str, query: QueryDict) -> StreamingHttpResponse:
    if name not in FILES:
        raise Http404(f"A study has no such file. It has: {', '.join(FILES)}.")
    stem, _, ending = name.partition(".")
    content: Iterable[bytes]
    if name in DOCUMENTS:
        tally = tally_for_raters(study) if name == "report.html" else Tally(study)
        content = [DOCUMENTS[name](tally, query).encode()]
    else:
        if ending == "xlsx" and stem != "summary":
            _check_fits_a_workbook(study, stem)
        content = WRITERS[ending](TABLES[stem](study, query))
    return attachment(content, file_name(study.name, name))


def _check_fits_a_workbook(study: Study, table: str) -> None:
    """A workbook cannot be sent before it is whole, and a larger one would keep the download waiting for minutes."""
    votes = Assignment.objects.filter(seat__study=study, state=Standing.VOTED)
    pairs = study.pair_count + study.unchanged_count
    if pairs > MOST_XLSX_ROWS or (table == "votes" and votes[MOST_XLSX_ROWS:].exists()):
        raise Refusal(
            f"An XLSX download holds up to {MOST_XLSX_ROWS:,} {table}. Download the CSV, which Excel opens too."
        )
