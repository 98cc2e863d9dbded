"""What the report's pages and its self-contained copy both show."""

from typing import Any

import numpy as np

from annotations.reports.methods import methods_paragraph, why_this_interval
from annotations.reports.raters import between_raters, rater_results
from annotations.reports.tally import Tally
from annotations.reports.wording import answer
from annotations.studies.lifecycle import planned_votes_per_pair

MOST_RATER_PAIRS_SHOWN = 200


def report_content(tally: Tally, *, pseudonyms: bool = False) -> dict[str, Any]:
    candidate = f"“{tally.study.candidate}”"
    return {
        "study": tally.study,
        "results": [
            {
                "baseline": baseline,
                "name": each.baseline,
                "summary": each.summary,
                "answer": answer(each.summary, candidate, f"“{each.baseline}”"),
                "held_back": int(each.held_back.sum()),
            }
            for baseline, each in tally.comparisons.items()
        ],
        "exclusions": tally.exclusions(pseudonyms=pseudonyms),
        "ready_to_close": _ready_to_close(tally),
        "why_this_interval": why_this_interval(tally),
        "methods": methods_paragraph(tally),
    }


def _ready_to_close(tally: Tally) -> bool:
    study = tally.study
    finished = np.bincount(tally.pooled.votes.pair) >= planned_votes_per_pair(study)
    return not study.closed_at and 0 < study.pair_count <= finished.sum()


def raters_content(tally: Tally, *, pseudonyms: bool = False) -> dict[str, Any]:
    couples = sorted(between_raters(tally, pseudonyms=pseudonyms), key=lambda two: -two.pairs)
    return {
        "study": tally.study,
        "baselines": tally.baselines,
        "raters": rater_results(tally, pseudonyms=pseudonyms),
        "couples": couples[:MOST_RATER_PAIRS_SHOWN],
        "couples_left_out": len(couples[MOST_RATER_PAIRS_SHOWN:]),
    }
