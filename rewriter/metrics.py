"""The paper's token accuracy, and plain diagnostics of where a title puts things."""

from statistics import fmean

from rewriter.clues import category_leaf
from rewriter.words import EARLY, Title, key, stem


def token_accuracy(generated: str, answer: str) -> float:
    """Eq. 2: the share of positions, up to the shorter title's length, that hold the same whitespace token."""
    matches = [ours == theirs for ours, theirs in zip(generated.split(), answer.split(), strict=False)]
    return fmean(matches) if matches else 0.0


def type_is_early(title: str, category: str) -> bool | None:
    """Whether the last word of the category's leaf, singular or plural, first ends by character 35.

    None when the title lacks that word.
    """
    leaf = category_leaf(category).split()
    parsed = Title.split(title)
    stems = [stem(word) for word in parsed.keys]
    if not leaf or (wanted := stem(key(leaf[-1]))) not in stems:
        return None
    return parsed.end_of(stems.index(wanted)) <= EARLY
