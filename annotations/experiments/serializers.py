"""What the pages and the API accept, and what the API gives back."""

from rest_framework import serializers

from annotations.experiments.lifecycle import create_experiment
from annotations.experiments.models import Experiment, Period, Report, Stage
from annotations.jobs.api import JobSerializer


class AdReportSerializer(serializers.ModelSerializer):
    period = serializers.ChoiceField([Period.FIRST.value, Period.SECOND.value])
    file = serializers.FileField(write_only=True)
    mapping = serializers.JSONField(default=dict, help_text='Columns by field, such as {"buyers": "Customers"}.')
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Report
        read_only_fields = ["name", "ready", "coverage"]
        fields = ["id", "period", "file", "mapping", *read_only_fields, "job"]

    def validate_mapping(self, mapping: object) -> dict[str, str]:
        return serializers.DictField(child=serializers.CharField(allow_blank=True)).run_validation(mapping)


class ExperimentSerializer(serializers.ModelSerializer):
    seed = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=2**31 - 1)
    label_slot = serializers.IntegerField(
        write_only=True, required=False, allow_null=True, help_text="The custom label. Default: the last free one."
    )
    past = serializers.FileField(write_only=True, required=False, help_text="A product report to balance on.")
    reports = AdReportSerializer(many=True, read_only=True)
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Experiment
        read_only_fields = ["stage", "first", "second", "balance", "results", "first_at", "second_at", "ended_at"]
        fields = ["id", "catalogue", "name", "seed", "label_slot", "past", *read_only_fields, "reports", "job"]

    def create(self, data: dict) -> Experiment:
        return create_experiment(**data, user=self.context["request"].user)


class MoveSerializer(serializers.Serializer):
    to = serializers.ChoiceField([Stage.FIRST.value, Stage.SECOND.value, Stage.ENDED.value])
