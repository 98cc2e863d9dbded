"""What `gsb` prints for a file of votes."""

from dataclasses import asdict
from typing import Any

from annotations.reports import table4
from annotations.reports.comparison import figures
from annotations.reports.votefile import VoteFile
from annotations.reports.wording import answer, coefficient, signed, span, verdict_in_words
from annotations.stats.agreement import rater_agreements
from annotations.stats.breakdown import Group, breakdown
from annotations.stats.raters import votes_by_rater


def file_figures(file: VoteFile) -> dict[str, Any]:
    document, votes = figures(file.pooled, file.by_baseline), file.pooled.votes
    for target, groups in zip([document, *document["by_baseline"].values()], _breakdowns(file), strict=False):
        target["breakdown"] = [asdict(group) for group in groups]
    document["excluded_raters"] = [{"rater": name} for name in file.excluded]
    document["by_rater"] = {file.raters[rater]: asdict(own) for rater, own in votes_by_rater(votes).items()}
    document["between_raters"] = [
        vars(two) | {"first": file.raters[two.first], "second": file.raters[two.second]}
        for two in rater_agreements(votes)
    ]
    return document


def file_text(file: VoteFile) -> str:
    several = len(file.by_baseline) > 1
    summary = file.pooled.summary
    against = f"“{file.by_baseline[0].baseline}”" if len(file.by_baseline) == 1 else "the baseline"
    caution = f" (too few raters to rely on: {summary.raters})" if summary.too_few_raters else ""
    lines = [
        answer(summary, "the candidate", "the baselines taken together" if several else against),
        "",
        table4.as_text(
            [file.pooled, *file.by_baseline] if several else file.by_baseline or [file.pooled], len(file.excluded)
        ),
        "",
        f"For raters in general: {span(summary.interval_clustered_by_item_and_rater)}{caution}",
        f"Krippendorff's alpha: {coefficient(summary.agreement.alpha_nominal)} nominal, "
        f"{coefficient(summary.agreement.alpha_ordinal)} ordinal. "
        f"Fleiss' kappa: {coefficient(summary.agreement.fleiss_kappa)}.",
    ]
    if file.excluded:
        lines.append(f"Excluded raters: {', '.join(file.excluded)}")
    for groups in _breakdowns(file)[:1]:
        rows = [
            [group.name, f"{group.votes:,}", signed(group.gsb), span(group.interval), verdict_in_words(group.verdict)]
            for group in groups
        ]
        lines += ["", *table4.aligned([["Group", "Votes", "GSB", "Joint 95% interval", "Verdict"], *rows])]
    return "\n".join(lines)


def _breakdowns(file: VoteFile) -> list[list[Group]]:
    comparisons = [file.pooled, *file.by_baseline]
    return [breakdown(each.votes, grouping) for each, grouping in zip(comparisons, file.groupings, strict=False)]
