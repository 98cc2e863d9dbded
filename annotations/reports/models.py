from django.db import models

from annotations.studies.models import Study


class Stop(models.Model):
    """How far the confidence sequence had read when it ended a study. Votes still on their way cannot undo that."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="stop")
    before_rank = models.BigIntegerField(help_text="It had read the pairs ranked before this.")
    read_at = models.DateTimeField(help_text="It had read the votes cast until then.")
