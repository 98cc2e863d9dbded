"""Table 5 in words, as text, as a CSV and as a chart."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotations import exports
from annotations.experiments.table5 import Results
from annotations.reports.charts import NOT_IN_XML, SAME, VERDICT_COLOURS
from annotations.reports.wording import UNDEFINED

METHOD = (
    "A gap is test over control, less one. The change is the second gap less the first, in points. Each interval is "
    "95% by itself; a verdict also allows for how many figures the table has."
)
VERDICTS = {"better": "Better", "worse": "Worse", "unknown": "Unclear"}
_ROW = 26


def title_of(metric: str, results: Results) -> str:
    per = "buyer" if results["cpb_from"] == "buyers" else "buyer, from conversions"
    return {"cpb": f"CPB (cost per {per})", "cpc": "CPC (cost per click)", "ctr": "CTR (click-through rate)"}[metric]


@dataclass(frozen=True)
class Row:
    """`reach` is the change at either end of its metric's chart."""

    country: str
    figures: dict[str, Any]
    reach: float

    @property
    def cells(self) -> list[str]:
        first, second, change, interval = (self.figures[name] for name in ("first", "second", "change", "interval"))
        span = " to ".join(map(_points, interval)) if interval else UNDEFINED if change is None else "too little data"
        return [_points(first, "%"), _points(second, "%"), _points(change), span]

    @property
    def verdict(self) -> str:
        return VERDICTS[self.figures["verdict"]] if self.figures["interval"] else ""

    @property
    def whisker(self) -> SafeString:
        """The change and its interval, with zero in the middle."""
        colour = VERDICT_COLOURS.get(self.figures["verdict"], SAME)
        marks = [format_html('<line x1="{0}" x2="{0}" y2="16" stroke="currentColor" opacity=".5"/>', "50%")]
        if interval := self.figures["interval"]:
            line = '<line x1="{}" x2="{}" y1="8" y2="8" stroke="{}" stroke-width="3"/>'
            marks.append(format_html(line, *map(self._place, interval), colour))
        if (change := self.figures["change"]) is not None:
            marks.append(format_html('<circle cx="{}" cy="8" r="4" fill="{}"/>', self._place(change), colour))
        return format_html_join("", "{}", zip(marks))

    def _place(self, change: float) -> str:
        return f"{50 + 48 * change / self.reach:.1f}%"


def sections(results: Results) -> Iterator[tuple[str, list[Row]]]:
    """Each metric's title and its rows with a gap. The order is set here, as a database does not keep JSON's."""
    table = dict(sorted(results["table"].items(), key=lambda item: (item[0].partition(",")[0] == "all", item[0])))
    for metric in ("cpb", "cpc", "ctr"):
        ends = [abs(end) for row in table.values() for end in row[metric]["interval"] or [row[metric]["change"] or 0]]
        known = {
            name: row[metric]
            for name, row in table.items()
            if row[metric]["first"] is not None or row[metric]["second"] is not None
        }
        if known:
            yield title_of(metric, results), [Row(name, figures, max(*ends, 0.01)) for name, figures in known.items()]


def as_text(results: Results) -> str:
    blocks = []
    for title, rows in sections(results):
        lines = [["Country", "First gap", "Second gap", "Change", "95% interval", ""]]
        lines += [[row.country, *row.cells, row.verdict] for row in rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        aligned = (
            "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), verdict]).rstrip()
            for name, *figures, verdict in lines
        )
        blocks.append("\n".join([title, *aligned]))
    return "\n\n".join([*blocks, METHOD])


def as_table(results: Results) -> exports.Table:
    """With the figures as fractions."""
    columns = ["metric", "country", "first", "second", "change", "low", "high", "verdict"]
    rows = [
        (
            title,
            row.country,
            each["first"],
            each["second"],
            each["change"],
            *(each["interval"] or (None, None)),
            each["verdict"],
        )
        for title, rows in sections(results)
        for row in rows
        for each in [row.figures]
    ]
    return exports.Table(columns, [rows])


def as_svg(results: Results, name: str) -> str:
    text = '<text x="{}" y="{}" font-weight="{}">{}</text>'
    marks, y = [format_html(text, 20, 30, "bold", f"{name}: change in the gap, in points, with its 95% interval")], 30
    for title, rows in sections(results):
        y += _ROW + 12
        marks.append(format_html(text, 20, y, "bold", title))
        for row in rows:
            y += _ROW
            marks += [
                format_html(text, 20, y, "normal", row.country[:30]),
                format_html('<svg x="220" y="{}" width="340" overflow="visible">{}</svg>', y - 12, row.whisker),
                format_html(text, 580, y, "normal", f"{row.cells[2]} ({row.cells[3]}) {row.verdict}"),
            ]
    page = format_html(
        '<svg xmlns="http://www.w3.org/2000/svg" width="860" height="{}" font-family="sans-serif" font-size="13">'
        '<rect width="100%" height="100%" fill="#fff"/>{}</svg>\n',
        y + 20,
        format_html_join("", "{}", zip(marks)),
    )
    return NOT_IN_XML.sub(" ", page)


def _points(share: float | None, unit: str = "") -> str:
    return UNDEFINED if share is None else f"{100 * share:+z.2f}{unit}"
