"""What a headline model learns from, and in which steps."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from typing import TYPE_CHECKING, Any, BinaryIO

from rewriter.errors import RewriterError
from rewriter.headlines.ad import Ad
from rewriter.headlines.evaluation import fingerprint
from rewriter.headlines.lessons import lessons
from rewriter.headlines.text import HEADLINE_LIMIT, tokens
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.training.course import Course
from rewriter.training.progress import Clock

if TYPE_CHECKING:
    from rewriter.headlines.network import Network
    from rewriter.training.learner import Learner
    from rewriter.training.loop import Stage

MIN_HEADLINES = 10
_COPIES = 2
_LEAST_STEPS = 40
_VOCABULARY_ADS = 100_000
_PRETRAINING_SHARE = 0.25


class HeadlineCourse(Course):
    def __init__(self, corpus: Callable[[], Iterable[Product]], settings: TrainSettings) -> None:
        self._corpus, self._settings = corpus, settings
        found = len(list(islice((text for product in corpus() for text in lessons(Ad.read(product))), MIN_HEADLINES)))
        if found < MIN_HEADLINES:
            raise RewriterError(
                f"Training needs at least {MIN_HEADLINES} headlines of up to {HEADLINE_LIMIT} characters, in ads "
                f"with a description in the Latin script, and found {found}."
            )

    def learner(self) -> "Network":
        if self._settings.backbone == "flan-t5":
            from rewriter.headlines.t5 import T5

            self._network: Network = T5(self._settings.start, weights="pretrained" in self._settings.steps)
        else:
            from rewriter.headlines.lstm import Lstm, vocabulary_of

            ads = map(Ad.read, islice(self._corpus(), _VOCABULARY_ADS))
            words = vocabulary_of(tokens(" ".join((*ad.headlines, *ad.passages))) for ad in ads)
            self._network = Lstm(words, copies=self._settings.backbone == "pointer-generator")
        return self._network

    def read(self, learner: "Learner", scratch: BinaryIO, go_on: Callable[[], bool]) -> list["Stage"]:
        from rewriter.training.loop import Stage

        network, ads, pairs = self._network, [], []
        complete = True
        for number, product in enumerate(self._corpus(), 1):
            if (ad := Ad.read(product)).is_readable:
                ads.append(product)
                pairs += [replace(product, title=headline) for headline in lessons(ad)]
                network.seen.add(fingerprint(ad))
            if number % 1000 == 0 and not go_on() and pairs:
                complete = False
                break
        self._facts = {"titles": len(pairs), "ads": len(ads), "read_all_titles": complete, "metrics": {}}
        self.signature = zlib.crc32(repr(pairs[:1000]).encode())
        epoch = sum(min(count, _COPIES) for count in _copies(pairs).values())
        self.most_examples = max(network.epochs * epoch, _LEAST_STEPS * network.batch_size)

        def stage(name: str, label: str, share: float, products: list[Product]) -> Stage:
            return Stage(name, label, share, lambda draw: learner.examples(name, _stream(products, draw), epoch, draw))

        stages = [stage("headlines", "Learning from your headlines", 1, pairs)]
        if self._settings.pretrain:
            self.most_examples *= 1 + _PRETRAINING_SHARE
            stages.insert(0, stage("ads", "Learning the language of your ads", _PRETRAINING_SHARE, ads))
        return stages

    def facts(self, learner: "Learner", clock: Clock) -> dict[str, Any]:
        return self._facts


def _copies(products: list[Product]) -> Counter[str]:
    return Counter(product.title.lower() for product in products)


def _stream(products: list[Product], random: Random) -> Iterator[Product]:
    """Without end. Advertisers run one headline over many descriptions, so an epoch takes only a few of each."""
    copies = _copies(products)
    while True:
        for product in random.sample(products, len(products)):
            if not product.title or random.random() * copies[product.title.lower()] < _COPIES:
                yield product
