"""Pairs with a known answer, which stay out of GSB: attention checks, gold pairs and practice."""

import math
from dataclasses import asdict
from itertools import pairwise
from random import Random

from django.db import transaction
from django.db.models import F

from annotations.errors import Refusal
from annotations.studies.briefings import BRIEFINGS
from annotations.studies.models import Baseline, Pair, PairKind, Score, Study, StudyState
from annotations.studies.pool import lock_study

MAX_CHECKS = 300


def add_practice(study: Study) -> None:
    exercises = BRIEFINGS[study.kind].practice if study.practice else ()
    Pair.objects.bulk_create(
        Pair(study=study, kind=PairKind.PRACTICE, rank=rank, **asdict(each)) for rank, each in enumerate(exercises)
    )


def add_checks(study: Study) -> None:
    """A long title against its scrambled self."""
    random, fewest_words = Random(study.seed), BRIEFINGS[study.kind].check_words
    wanted = min(math.ceil(study.pair_count * study.check_rate), MAX_CHECKS)
    # From the end of the queue, so that a rater does not meet the same product twice in a row.
    late = study.pairs.filter(kind=PairKind.REAL).order_by("-turn")[: wanted * 20]
    checks: dict[int, Pair] = {}
    for pair in late:
        # Either title: always taking the original would tell raters which one that is.
        title = random.choice([pair.baseline_title, pair.candidate_title])
        if len(checks) < wanted and pair.cluster not in checks and len(set(title.split())) >= fewest_words:
            pair.pk, pair.kind, pair.baseline, pair.confidence = None, PairKind.CHECK, None, None
            pair.rank, pair.expected = len(checks), random.choice([Score.GOOD, Score.BAD])
            pair.baseline_title, pair.candidate_title = [scramble(title, random), title][:: pair.expected]
            checks[pair.cluster] = pair
    Pair.objects.bulk_create(checks.values())


def scramble(title: str, random: Random) -> str:
    """Of several shuffles, the one that keeps the fewest neighbours together."""
    words = title.split()
    neighbours = set(pairwise(words))
    shuffles = [random.sample(words, len(words)) for _ in range(20)]
    return " ".join(min(shuffles, key=lambda order: len(neighbours.intersection(pairwise(order)))))


@transaction.atomic
def mark_pair(*, pair: Pair, kind: str, expected: int | None = None, explanation: str = "") -> None:
    """Make a sampled pair a gold or practice pair, or a real one again."""
    # Afterwards, marking would let an admin drop the pairs whose votes they dislike.
    if lock_study(pair.study_id).state != StudyState.DRAFT:
        raise Refusal("Pairs can be marked only before the study opens.")
    pair.refresh_from_db()
    if pair.baseline_id is None or pair.kind == PairKind.UNCHANGED:
        raise Refusal("Only a sampled pair whose titles differ can be marked.")
    is_real = kind == PairKind.REAL
    if not is_real and expected is None:
        raise Refusal("Say which answer is right: good, same or bad.")
    count = F("pair_count") + (is_real - (pair.kind == PairKind.REAL))
    Study.objects.filter(pk=pair.study_id).update(pair_count=count)
    Baseline.objects.filter(pk=pair.baseline_id).update(pair_count=count)
    pair.kind, pair.expected, pair.explanation = kind, None if is_real else expected, "" if is_real else explanation
    pair.save(update_fields=["kind", "expected", "explanation"])
