from django.db import models
from django.urls import reverse

from annotations.accounts.models import User
from annotations.catalogue.models import Batch, Catalogue
from annotations.generation.models import Generator
from annotations.jobs.models import Job
from annotations.studies.models import Study


class Novelty(models.TextChoices):
    """How new a comparison's products are. At every level, nothing that the team said of them taught either side."""

    UNREAD = "unread", "Neither generator was trained on them in any way"
    UNTAUGHT = "untaught", "Their original titles were read in training, without any judgement of them"
    UNKNOWN = "unknown", "What the old model read in training is not on record"


class Retraining(models.Model):
    """It lasts as long as the generator that it made, whose later comparisons need `taught`."""

    generator = models.OneToOneField(Generator, models.CASCADE, related_name="retraining")
    old = models.ForeignKey(Generator, models.SET_NULL, null=True, related_name="+")
    study = models.ForeignKey(
        Study, models.SET_NULL, null=True, related_name="retrainings", help_text="Where it began."
    )
    catalogue = models.ForeignKey(Catalogue, models.SET_NULL, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="+", help_text="Of the comparison.")
    held_out = models.JSONField(default=list, help_text="The ids of the products kept for the comparison.")
    novelty = models.CharField(max_length=16, choices=Novelty, blank=True)
    lessons = models.JSONField(default=dict, help_text="How many were learned, by source.")
    set_aside = models.PositiveIntegerField(default=0, help_text="Lessons left out, as their products are held out.")
    taught = models.JSONField(default=list, help_text="The marks of the products that it learned from.")
    weights = models.JSONField(default=dict, help_text="[before, after] for each of the scorer's weights.")
    comparison = models.OneToOneField(Study, models.SET_NULL, null=True, related_name="tested_retraining")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.generator.name

    def get_absolute_url(self) -> str:
        return reverse("learning:retraining", args=[self.pk])
