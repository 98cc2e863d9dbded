"""The paper's Table 4, one row a baseline, as text, Markdown and LaTeX."""

import re

from annotations.reports.comparison import Comparison
from annotations.reports.wording import UNDEFINED, percent, signed, span

HEADER = ["Baseline", "Votes", "Good", "Same", "Bad", "GSB", "95% interval"]
WHOLE_SAMPLE_HEADER = ["Changed", "Whole-sample GSB", "95% interval"]
LATEX_NAMES = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum",
    "<": "textless", ">": "textgreater", "|": "textbar", "–": "textendash",
}  # fmt: skip


def _rows(comparisons: list[Comparison]) -> list[list[str]]:
    rows = [HEADER + WHOLE_SAMPLE_HEADER * _knows_sample(comparisons)]
    for comparison in comparisons:
        summary, whole = comparison.summary, comparison.summary.whole_sample
        rates = map(percent, (summary.good_rate, summary.same_rate, summary.bad_rate))
        row = [" ".join(comparison.baseline.split()), f"{summary.votes:,}", *rates, signed(summary.gsb)]
        row.append(span(summary.interval if summary.votes else None))
        row += [percent(whole.share_changed), signed(whole.gsb), span(whole.interval)] if whole else [UNDEFINED] * 3
        rows.append(row[: len(rows[0])])
    return rows


def _knows_sample(comparisons: list[Comparison]) -> bool:
    return any(comparison.summary.whole_sample for comparison in comparisons)


def caption(comparisons: list[Comparison], excluded: int) -> str:
    sequential = any(comparison.sequential for comparison in comparisons)
    method = "anytime-valid confidence sequences" if sequential else "score intervals"
    text = f"GSB = Good rate - Bad rate, on the pairs that changed. Intervals are {method}, clustered by pair."
    if _knows_sample(comparisons):
        text += " Whole-sample GSB counts unchanged titles as Same."
    return text + (f" Raters excluded: {excluded}." if excluded else "")


def aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def as_text(comparisons: list[Comparison], excluded: int) -> str:
    return "\n".join([*aligned(_rows(comparisons)), "", caption(comparisons, excluded)])


def as_markdown(comparisons: list[Comparison], excluded: int) -> str:
    header, *rows = ([re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", cell) for cell in row] for row in _rows(comparisons))
    rule = [":--", *["--:"] * (len(header) - 1)]
    return "\n".join(
        [*(f"| {' | '.join(row)} |" for row in (header, rule, *rows)), "", caption(comparisons, excluded), ""]
    )


def as_latex(comparisons: list[Comparison], excluded: int) -> str:
    rows = _rows(comparisons)
    # The braces stop a name that starts with [ or * from being read as an argument of the line break before it.
    header, *body = (" & ".join([f"{{{_latex(name)}}}", *map(_latex, cells)]) + r" \\" for name, *cells in rows)
    return "\n".join(
        [
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
            *(r"\hline", header, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            rf"\caption{{Human evaluation. {_latex(caption(comparisons, excluded))}}}",
            r"\end{table*}",
            "",
        ]
    )


def _latex(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return rf"\{LATEX_NAMES[match[0]]}{{}}" if match[0] in LATEX_NAMES else "\\" + match[0]

    return re.sub(r"[\\~^<>|–&%$#_{}]", escape, text)
