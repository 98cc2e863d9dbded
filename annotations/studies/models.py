import uuid

from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Cast
from django.urls import reverse

from annotations.accounts.models import User
from annotations.catalogue.models import Batch, BatchImage, Product, TextKind
from annotations.generation.models import Run
from annotations.jobs.models import Job
from annotations.leftovers import owned_by, unchecked_key

ROUND = 2**32  # a pair's turn is taken * ROUND + rank, so every first vote comes before any second vote
END = 2**62  # past every turn and id


def between(low: float, high: float) -> list[BaseValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class StudyState(models.TextChoices):
    PREPARING = "preparing"
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Sampling(models.TextChoices):
    RANDOM = "random", "At random"
    STRATIFIED = "stratified", "At random within each category"


class StudyQuerySet(models.QuerySet["Study"]):
    def listed(self) -> "StudyQuerySet":
        return self.select_related("batch", "candidate__generator", "job").prefetch_related("baselines").order_by("-pk")


class Study(models.Model):
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=16, choices=TextKind, default=TextKind.TITLE)
    batch = models.ForeignKey(Batch, models.PROTECT, related_name="studies")
    candidate = models.ForeignKey(Run, models.PROTECT, related_name="studies")
    state = models.CharField(max_length=16, choices=StudyState, default=StudyState.PREPARING)
    votes_per_pair = models.PositiveSmallIntegerField(
        null=True, blank=True, default=3, validators=between(1, 100), help_text="Null: every rater, every pair."
    )
    sample_size = models.PositiveIntegerField(
        null=True, blank=True, validators=between(1, 10**9), help_text="Null: all products."
    )
    among = models.JSONField(null=True, help_text="The ids of the products to sample from. Null: the whole batch.")
    sampling = models.CharField(max_length=16, choices=Sampling, default=Sampling.RANDOM)
    seed = models.PositiveIntegerField(blank=True, validators=between(0, 2**31 - 1))
    blind = models.BooleanField(default=True)
    visible_length = models.PositiveSmallIntegerField(default=70, validators=between(10, 500))
    guidelines = models.TextField(blank=True, max_length=10_000)
    reason_tags = models.JSONField(default=list)
    practice = models.BooleanField(default=True, help_text="Raters start with a few practice pairs.")
    check_rate = models.FloatField(
        default=0.05, validators=between(0, 0.5), help_text="Checks, gold pairs and repeats per real pair."
    )
    stop_on_verdict = models.BooleanField(default=False)
    stopped_early = models.BooleanField(default=False, help_text="It was closed before every planned vote was in.")
    pair_count = models.PositiveIntegerField(default=0, help_text="Real pairs, which raters vote on.")
    unchanged_count = models.PositiveIntegerField(default=0)
    reopenings = models.BigIntegerField(default=0, help_text="Counts the times that pairs returned to the pool.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    objects = StudyQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("studies:study", args=[self.pk])


class Baseline(models.Model):
    """What the candidate is compared with: another run, or the original titles."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="baselines")
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="baselines")
    runners_up = models.BooleanField(default=False, help_text="The run's second choices, in place of its titles.")
    name = models.CharField(max_length=300)
    pair_count = models.PositiveIntegerField(default=0)
    unchanged_count = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Score(models.IntegerChoices):
    """The candidate against the baseline."""

    GOOD = 1
    SAME = 0
    BAD = -1


class PairKind(models.TextChoices):
    REAL = "real"
    UNCHANGED = "unchanged"  # the titles are identical, so nobody votes
    CHECK = "check"
    GOLD = "gold"
    PRACTICE = "practice"


class Pair(models.Model):
    """Two titles, with a copy of all that raters are shown beside them."""

    study = owned_by(Study, "pairs")
    kind = models.CharField(max_length=16, choices=PairKind)
    rank = models.IntegerField(help_text="The seeded random order. Unique among a study's sampled pairs, with gaps.")
    # A study protects its batch and deletes its own pairs, so these three need neither a cascade nor an index.
    baseline = unchecked_key(Baseline, "pairs", null=True)
    product = unchecked_key(Product, null=True)
    image = unchecked_key(BatchImage, null=True)
    cluster = models.IntegerField(default=0, help_text="Shared by the pairs of one product or variant group.")
    sku = models.TextField(blank=True)
    brand = models.TextField(blank=True)
    category = models.TextField(blank=True)
    description = models.TextField(blank=True)
    display_url = models.TextField(blank=True, help_text="Of a search ad.")
    attributes = models.JSONField(default=dict, help_text="Without those that would give a title away.")
    baseline_title = models.TextField()
    candidate_title = models.TextField()
    confidence = models.FloatField(null=True)
    expected = models.SmallIntegerField(choices=Score, null=True, help_text="For checks, gold and practice pairs.")
    explanation = models.TextField(blank=True, help_text="Feedback on a practice pair.")
    taken = models.IntegerField(default=0, help_text="Live leases plus standing votes that count.")
    turn = models.GeneratedField(
        expression=Cast("taken", models.BigIntegerField()) * ROUND + F("rank"),
        output_field=models.BigIntegerField(),
        db_persist=True,
    )
    reopening = models.BigIntegerField(null=True, help_text="Study.reopenings * ROUND + rank, at its last return.")

    class Meta:
        indexes = [
            models.Index(fields=["study", "kind", "turn"], name="pair_queue"),
            models.Index(fields=["study", "reopening"], name="pair_reopened", condition=Q(reopening__isnull=False)),
        ]
        constraints = [models.CheckConstraint(condition=Q(taken__gte=0), name="pair_taken_not_negative")]


class Seat(models.Model):
    """A rater's place in a study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="seats", db_index=False)
    rater = models.ForeignKey(User, models.PROTECT, related_name="seats")
    excluded = models.BooleanField(default=False)
    exclusion_reason = models.TextField(blank=True)
    released = models.BigIntegerField(
        default=0, help_text="Its votes on assignments up to this id are no part of the pairs' `taken`."
    )
    turn = models.BigIntegerField(default=-1, help_text="Every open pair up to this turn has been offered.")
    reopening = models.BigIntegerField(default=0, help_text="Every reopening up to this one has been offered.")
    sides = models.CharField(max_length=16, blank=True, help_text="The rest of the current block of sides.")
    dealt = models.PositiveIntegerField(default=0, help_text="Real assignments made.")
    taken = models.IntegerField(default=0, help_text="This seat's part of the pairs' `taken`.")
    extras = models.PositiveIntegerField(default=0, help_text="Checks, gold pairs and repeats made.")
    lease_until = models.DateTimeField(null=True, help_text="When the held assignments lapse.")
    recalled = models.BooleanField(default=False, help_text="The hand changed since the rater last fetched it.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "rater"], name="one_seat_a_rater")]

    @property
    def may_hold(self) -> bool:
        """Not while excluded, nor until all its votes are part of `taken` again."""
        return not (self.excluded or self.released)


class Purpose(models.TextChoices):
    REAL = "real"
    REPEAT = "repeat"
    CHECK = "check"
    GOLD = "gold"
    PRACTICE = "practice"


class Standing(models.TextChoices):
    HELD = "held"  # leased to the rater
    VOTED = "voted"
    PASSED = "passed"  # skipped or flagged
    LAPSED = "lapsed"  # the lease ended without an answer


class Choice(models.TextChoices):
    LEFT = "left"
    SAME = "same"
    RIGHT = "right"
    SKIP = "skip"
    FLAG = "flag"
    UNDO = "undo"


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def counted(self) -> "AssignmentQuerySet":
        """The standing votes that make up GSB."""
        return self.filter(purpose=Purpose.REAL, state=Standing.VOTED, seat__excluded=False)


class Assignment(models.Model):
    """A pair as it was dealt to one rater, with a copy of its standing vote."""

    token = models.UUIDField(default=uuid.uuid4, unique=True, help_text="The only id that a rater sees.")
    seat = owned_by(Seat, "assignments")
    pair = unchecked_key(Pair, "assignments")
    purpose = models.CharField(max_length=16, choices=Purpose)
    candidate_left = models.BooleanField()
    picture = models.CharField(max_length=64, blank=True, help_text="The digest of the picture that was shown.")
    state = models.CharField(max_length=16, choices=Standing, default=Standing.HELD)
    revision = models.BigIntegerField(default=0, help_text="Of the standing vote; 0 before the first.")
    choice = models.CharField(max_length=8, choices=Choice, blank=True)
    score = models.SmallIntegerField(choices=Score, null=True, help_text="Null unless the state is voted.")
    milliseconds = models.PositiveIntegerField(null=True)
    tags = models.JSONField(default=list)
    comment = models.TextField(blank=True)
    suggestion = models.TextField(blank=True)
    voted_at = models.DateTimeField(null=True)
    flag_reviewed = models.BooleanField(default=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "seat", "purpose"], name="one_showing_a_purpose")]
        indexes = [
            models.Index(fields=["seat", "state", "id"], name="assignment_hand"),
            models.Index(fields=["seat"], name="assignment_suggesting", condition=~Q(suggestion="")),
        ]


class Vote(models.Model):
    """One revision of a rater's answer. Rows are only ever added."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="votes", db_index=False)
    revision = models.BigIntegerField()
    choice = models.CharField(max_length=8, choices=Choice)
    milliseconds = models.PositiveIntegerField(null=True)
    tags = models.JSONField(default=list)
    comment = models.TextField(blank=True)
    suggestion = models.TextField(blank=True)
    created_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "revision"], name="one_vote_a_revision")]
