"""A trained model as a generator: it searches among the ad's own words, and falls back on the ad's own phrases."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch

from rewriter.hardware import Batcher, for_inference, pick_device
from rewriter.headlines import english, search
from rewriter.headlines.ad import Ad
from rewriter.headlines.claims import Evidence
from rewriter.headlines.english import is_content
from rewriter.headlines.extractive import extracts
from rewriter.headlines.generator import Draft, HeadlineGenerator
from rewriter.headlines.network import SEEN, Network, Source
from rewriter.headlines.statements import is_naming
from rewriter.headlines.text import HEADLINE_LIMIT, headline_of, is_word, tokens
from rewriter.product import Product

BEAMS = 8
_MARKS = (",", ":", "-")
_UNASKED = sorted(english.PLAIN - {"a", "an"})  # an article that the ad lacks seldom suits its noun
_ORIGIN = "Written by the model"
_MOST_WORDS = 300
_USUAL_WORDS = 3.7
_MARKED_SHARE = 0.5
_FLUENCY = 0.01
_BARE = 0.05
_TEMPERATURE = 2.0


class ModelWriter(HeadlineGenerator):
    def __init__(self, network: Network, version: str, device: torch.device) -> None:
        self.network = for_inference(network, device)
        self.version, self.device, self.seen = version, str(device), frozenset(network.seen)
        self.batcher = Batcher(512 if device.type == "cuda" else 96)

    @classmethod
    def load(cls, folder: Path, card: Mapping[str, Any], device: str | None) -> "ModelWriter":
        from rewriter.headlines.lstm import Lstm
        from rewriter.headlines.t5 import T5

        network = (T5 if card["backbone"] == "flan-t5" else Lstm).load(folder)
        network.seen = set(json.loads((folder / SEEN).read_bytes()))
        return cls(network, card["version"], pick_device(device))

    @torch.inference_mode()
    def perplexity(self, products: Sequence[Product]) -> float:
        examples = sorted((self.network.example(Ad.read(product), product.title) for product in products), key=len)
        total = sum(self.network.surprise(examples[at : at + 32]).item() for at in range(0, len(examples), 32))
        return round(math.exp(total / sum(len(example.target) for example in examples)), 2)

    def _drafts(self, ads: list[tuple[Ad, Evidence]]) -> Iterable[Iterable[Draft]]:
        asked = [(ad, evidence, self.network.source(ad)) for ad, evidence in ads if ad.is_readable]
        written = iter(self.batcher.map(self._write, asked, lambda item: len(item[2].pieces)))
        return (next(written) if ad.is_readable else extracts(ad, {}) for ad, _ in ads)

    @torch.inference_mode()
    def _write(self, batch: list[tuple[Ad, Evidence, Source]]) -> list[Iterator[Draft]]:
        beams = max(BEAMS, 2 * self.count)
        searches = [search.Search(self.network, source, self._words(ad), facts, beams) for ad, facts, source in batch]
        search.run(self.network, searches)
        return [
            chain(_drafted(_best_first(done.found, done.marks), ad), extracts(ad, done.marks))
            for done, (ad, _, _) in zip(searches, batch, strict=True)
        ]

    def _words(self, ad: Ad) -> list[str]:
        """All that the search may write, each word in the case that the advertiser gives it."""
        said = [token for text in (ad.brand, *ad.passages) for token in tokens(text)]
        names = [name for text in (*ad.site, *ad.path) for name in tokens(text)]
        whole = {word.lower() for word in said}  # "OneNote" is not "One Note"
        names += [word for name in names if name not in whole for word in self.network.unglue(name)]
        forms: dict[str, str] = {}
        for word in chain(names, [ad.host], said):
            known = forms.get(word.lower())
            if is_word(word) and len(word) <= HEADLINE_LIMIT and (known is None or known[1:].islower()):
                forms[word.lower()] = word
        others = [other for word in forms for other in _other_number(word) if self.network.knows(other)]
        return [*list(forms.values())[:_MOST_WORDS], *others[:_MOST_WORDS], *_UNASKED, *_MARKS]


def _other_number(word: str) -> list[str]:
    """A noun's plural, or its singular."""
    if len(word) < 3 or not word.isalpha() or not is_naming(word):
        return []
    other = word[:-1] if word.endswith("s") else f"{word}s"
    return [other] if english.root(other) == english.root(word) else []


def _best_first(found: list[search.Found], marks: Mapping[str, float]) -> Iterator[Sequence[str]]:
    """By the overlap to be expected with the advertiser's own headline, and a little by fluency.

    A word's chance of being in that headline is judged both by the search's results and by the model's marks.
    """
    if not found:
        return
    top = max(candidate.likelihood for candidate in found)
    weights = [math.exp((candidate.likelihood - top) / _TEMPERATURE) for candidate in found]
    keys = [[word.lower() for word in candidate.words if is_word(word)] for candidate in found]
    chances = defaultdict(float, {word: _MARKED_SHARE * mark for word, mark in marks.items()})
    share = (1 - _MARKED_SHARE * bool(marks)) / sum(weights)
    for words, weight in zip(keys, weights, strict=True):
        for word in words:
            chances[word] += share * weight
    merits = [
        2 * sum(map(chances.__getitem__, words)) / (len(words) + _USUAL_WORDS)
        + _FLUENCY * candidate.likelihood
        - _BARE * (sum(map(is_content, words)) == 1)
        for words, candidate in zip(keys, found, strict=True)
    ]
    for number in sorted(range(len(found)), key=lambda number: -merits[number]):
        yield found[number].words


def _drafted(candidates: Iterable[Sequence[str]], ad: Ad) -> Iterator[Draft]:
    """Where the ad does not tie its own name to the words after it, a colon may still set them side by side."""
    names = {name.lower().replace(" ", "") for name in (ad.brand, ad.host, *ad.site[-1:])}
    for words in candidates:
        yield Draft(headline_of(words), _ORIGIN)
        for cut in range(1, len(words)):
            if "".join(words[:cut]).lower() in names and is_word(words[cut]) and is_content(words[cut].lower()):
                yield Draft(headline_of([*words[:cut], ":", *words[cut:]]), _ORIGIN)
