"""Charts as SVG. Positions are percentages, so a chart stretches with the page while its text keeps its size."""

import re
import textwrap
from collections.abc import Collection, Iterable
from typing import Protocol

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from annotations.reports.wording import percent, signed, span
from annotations.stats.intervals import Interval
from annotations.stats.sequence import Sequence

# Blue and orange, which colour-blind readers can tell apart, on light and dark pages alike.
GOOD, SAME, BAD = "#2f7ed0", "#9aa3ad", "#d9701e"
VERDICT_COLOURS = {"better": GOOD, "worse": BAD}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
FILE_WIDTH, MARGIN, ROW = 900, 20, 30


class Counts(Protocol):
    @property
    def good(self) -> int: ...
    @property
    def same(self) -> int: ...
    @property
    def bad(self) -> int: ...


class Result(Counts, Protocol):
    """A baseline's summary, or a group in a breakdown."""

    @property
    def gsb(self) -> float | None: ...
    @property
    def interval(self) -> Interval | None: ...


def stacked_bar(result: Counts) -> SafeString:
    votes = max(result.good + result.same + result.bad, 1)
    good, same, bad = result.good / votes, result.same / votes, result.bad / votes
    parts = [(0, good, GOOD), (good, same, SAME), (good + same, bad, BAD)]
    bars = format_html_join(
        "", '<rect x="{}" width="{}" height="16" fill="{}"/>', ((percent(x), percent(w), fill) for x, w, fill in parts)
    )
    return _svg(bars, 16, f"Good {percent(good)}, Same {percent(same)}, Bad {percent(bad)}")


def whisker(result: Result) -> SafeString:
    """GSB and its interval on a scale from -100% to +100%, with zero marked."""
    marks = [
        mark_safe('<line x2="100%" y1="8" y2="8" stroke="currentColor" opacity=".15"/>'),
        mark_safe('<line x1="50%" x2="50%" y2="16" stroke="currentColor" opacity=".5"/>'),
    ]
    colour = VERDICT_COLOURS.get(result.interval.verdict, SAME) if result.interval else SAME
    if result.gsb is not None:
        if result.interval:
            line = '<line x1="{}" x2="{}" y1="8" y2="8" stroke="{}" stroke-width="3"/>'
            marks.append(format_html(line, *(percent((end + 1) / 2) for end in result.interval), colour))
        marks.append(format_html('<circle cx="{}" cy="8" r="4" fill="{}"/>', percent((result.gsb + 1) / 2), colour))
    return _svg(_join(marks), 16, f"GSB {signed(result.gsb)}, interval {span(result.interval)}")


def sequence_chart(sequence: Sequence) -> SafeString:
    """The running GSB inside its narrowing band."""
    last = int(sequence.clusters[-1]) if len(sequence.clusters) else 0
    xs = (sequence.clusters / max(last, 1) * 1000).tolist()
    low, mean, high = (
        [f"{x:.1f},{100 - 100 * y:.1f}" for x, y in zip(xs, line.tolist(), strict=True)]
        for line in (sequence.low, sequence.mean, sequence.high)
    )
    marks = [
        format_html(
            '<svg x="0" y="20" width="100%" height="200" viewBox="0 0 1000 200" preserveAspectRatio="none">'
            '<polygon points="0,0 {} {} 0,200" fill="{}" opacity=".2"/><polyline points="{}" fill="none" stroke="{}" '
            'stroke-width="2" vector-effect="non-scaling-stroke"/></svg>',
            *(" ".join(high), " ".join(reversed(low)), GOOD, " ".join(mean), GOOD),
        )
    ]
    for y, label in zip(range(20, 221, 50), ("+100%", "+50%", "0", "-50%", "-100%"), strict=True):
        line = '<line x2="100%" y1="{0}" y2="{0}" stroke="currentColor" opacity="{1}"/>'
        marks += [format_html(line, y, ".6" if label == "0" else ".15"), _text("4", y - 4, label)]
    marks += [_text("0", 238, "0"), _text("100%", 238, f"{last:,} products, in the study's random order", "end")]
    return _svg(_join(marks), 244, f"GSB as products are added. The interval is now {span(sequence.interval)}.")


def results_file(title: str, note: str, results: Collection[tuple[str, Result]]) -> str:
    """Stacked bars and intervals, a row for each result."""
    marks = [
        _text(x, 12, label, anchor)
        for x, label, anchor in [
            (220, "Good", "start"), (335, "Same", "middle"), (450, "Bad", "end"),
            (480, "-100%", "start"), (575, "GSB", "middle"), (670, "+100%", "end"),
        ]
    ]  # fmt: skip
    for row, (name, result) in enumerate(results, 1):
        y, figures = row * ROW - 6, f"{signed(result.gsb)} ({span(result.interval)})"
        marks += [
            _text(0, y + 12, name if len(name) <= 34 else f"…{name[-33:]}"),
            _placed(stacked_bar(result), 220, y, 230),
            _placed(whisker(result), 480, y, 190),
            _text(684, y + 12, figures),
        ]
    return _file(title, note, [(_join(marks), (len(results) + 1) * ROW)])


def sequences_file(title: str, note: str, sequences: list[tuple[str, Sequence]]) -> str:
    blocks = [[(_text(0, 16, name), 24), (sequence_chart(sequence), 254)] for name, sequence in sequences]
    return _file(title, note, [block for pair in blocks for block in pair])


def _file(title: str, note: str, blocks: list[tuple[SafeString, int]]) -> str:
    heading = format_html('<g font-weight="bold">{}</g>', _text(0, 12, title))
    notes = [(_text(0, 12, line), 18) for line in textwrap.wrap(note, 140)]
    y, marks = MARGIN, []
    for block, height in [(heading, 32), *blocks, *notes]:
        marks.append(_placed(block, MARGIN, y, FILE_WIDTH - 2 * MARGIN))
        y += height
    page = format_html(
        '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" color="#1d232a" '
        'font-family="sans-serif"><rect width="100%" height="100%" fill="#fff"/>{2}</svg>\n',
        *(FILE_WIDTH, y + MARGIN, _join(marks)),
    )
    return NOT_IN_XML.sub(" ", page)


def _svg(marks: SafeString, height: int, label: str) -> SafeString:
    tag = '<svg class="plot" width="100%" height="{}" overflow="visible" role="img" aria-label="{}">{}</svg>'
    return format_html(tag, height, label, marks)


def _placed(marks: SafeString, x: int, y: int, width: int) -> SafeString:
    return format_html('<svg x="{}" y="{}" width="{}" overflow="visible">{}</svg>', x, y, width, marks)


def _text(x: int | str, y: int, text: str, anchor: str = "start") -> SafeString:
    tag = '<text x="{}" y="{}" font-size="12" text-anchor="{}" fill="currentColor">{}</text>'
    return format_html(tag, x, y, anchor, text)


def _join(marks: Iterable[SafeString]) -> SafeString:
    return mark_safe("".join(marks))
