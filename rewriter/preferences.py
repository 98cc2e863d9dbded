"""Moves a trained generator towards the orders that raters prefer."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rewriter.errors import RewriterError
from rewriter.folder import check_replaceable, install, read_card, write_card
from rewriter.loading import load
from rewriter.ordering.features import features
from rewriter.ordering.reading import read
from rewriter.ordering.scorer import Scorer
from rewriter.pointer.generator import PointerGenerator
from rewriter.product import Product


@dataclass(frozen=True, slots=True)
class Preference:
    product: Product
    chosen: str
    rejected: str


def learn_preferences(
    folder: Path, preferences: Sequence[Preference], out: Path, *, afresh: bool = False
) -> dict[str, Any]:
    """Write a copy of the model with its scorer refitted, and return its card. Only pure reorderings count.

    `afresh` forgets the preferences that the model learned before, so that any given again do not count twice.
    """
    check_replaceable(out)
    generator = load(folder)
    if not isinstance(generator, PointerGenerator):
        raise RewriterError(f"Only a pointer model can learn from votes, and {folder} is not one.")
    labels = generator.label(preference.product for preference in preferences)
    pairs = []
    for preference in preferences:
        if preference.product.title in labels:
            reading = read(preference.product, labels[preference.product.title])
            chosen, rejected = map(reading.title.order_of, (preference.chosen, preference.rejected))
            if chosen and rejected and chosen != rejected:
                pairs.append((features(reading, chosen), features(reading, rejected)))
    if not pairs:
        raise RewriterError("None of the preferences is between two orders of its product's title.")
    card = read_card(folder)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as work:
        finished = Path(work) / "finished"
        finished.mkdir()
        for name in card["files"]:
            shutil.copyfile(folder / name, finished / name)
        (Scorer() if afresh else generator.scorer).fit(pairs).save(finished)
        steps = list(dict.fromkeys([*card["steps"], "preferences"]))
        write_card(finished, card | {"steps": steps, "preferences": len(pairs)})
        install(finished, out)
    return read_card(out)
