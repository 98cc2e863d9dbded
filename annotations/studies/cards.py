"""All that a rater's browser is told. In a blind study, nothing here depends on which title is the candidate."""

from typing import Any

from annotations.studies.dealing import Hand
from annotations.studies.models import Assignment, Choice, Purpose


def sides(assignment: Assignment) -> tuple[str, str]:
    titles = assignment.pair.baseline_title, assignment.pair.candidate_title
    return (titles[1], titles[0]) if assignment.candidate_left else titles


def show_hand(hand: Hand) -> dict[str, Any]:
    names = {} if hand.study.blind else dict(hand.study.baselines.values_list("pk", "name"))
    cards = [_show_card(card, None if hand.study.blind else names) for card in hand.cards]
    return {"state": hand.state, "done": hand.done, "remaining": hand.left, "cards": cards}


def _show_card(assignment: Assignment, baseline_names: dict[int, str] | None) -> dict[str, Any]:
    pair, (left, right) = assignment.pair, sides(assignment)
    card: dict[str, Any] = {
        "id": str(assignment.token),
        "revision": assignment.revision,
        "left": left,
        "right": right,
        "brand": pair.brand,
        "category": pair.category,
        "description": pair.description,
        "display_url": pair.display_url,
        "attributes": pair.attributes,
        "picture": f"/rate/pictures/{assignment.token}/card/" if assignment.picture else None,
    }
    if baseline_names is not None:
        # A check has no baseline, and passes for a pair of the first.
        card["labels"] = [baseline_names.get(pair.baseline_id or min(baseline_names)), "Rewrite"]
    if assignment.purpose == Purpose.PRACTICE:
        favours_left = (pair.expected or 0) * (1 if assignment.candidate_left else -1)
        answer = {1: Choice.LEFT, 0: Choice.SAME, -1: Choice.RIGHT}[favours_left]
        card["practice"] = {"answer": answer, "explanation": pair.explanation}
    return card
