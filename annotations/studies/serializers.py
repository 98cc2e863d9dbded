"""Studies as admins and researchers see them in the API."""

from rest_framework import serializers

from annotations.generation.models import Run
from annotations.jobs.api import JobSerializer
from annotations.studies.design import MAX_BASELINES, create_study
from annotations.studies.models import Assignment, Baseline, Pair, PairKind, Score, Seat, Study


class BaselineSerializer(serializers.ModelSerializer):
    class Meta:
        model = Baseline
        fields = ["id", "name", "run", "pair_count", "unchanged_count"]


class StudySerializer(serializers.ModelSerializer):
    name = serializers.CharField(max_length=200, required=False)
    compare_with = serializers.ListField(
        child=serializers.PrimaryKeyRelatedField(queryset=Run.objects.all(), allow_null=True),
        default=[None],
        max_length=MAX_BASELINES,
        write_only=True,
        help_text="Run ids, with null for the original titles. The default is [null].",
    )
    runners_up = serializers.BooleanField(
        default=False, write_only=True, help_text="Also compare with the candidate's own second choices."
    )
    reason_tags = serializers.ListField(child=serializers.CharField(), required=False, help_text="Added to the usual.")
    # Stated, because a form that leaves a checkbox out would otherwise turn it off.
    blind = serializers.BooleanField(default=True)
    practice = serializers.BooleanField(default=True)
    baselines = BaselineSerializer(many=True, read_only=True)
    job = JobSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Study
        read_only_fields = [
            "kind",
            "batch",
            "state",
            "pair_count",
            "unchanged_count",
            "stopped_early",
            "opened_at",
            "closed_at",
        ]
        fields = [
            "id", "name", "candidate", "compare_with", "baselines", "votes_per_pair", "sample_size", "sampling", "seed",
            "blind", "practice", "check_rate", "stop_on_verdict", "visible_length", "guidelines", "reason_tags", "job",
            "runners_up", *read_only_fields,
        ]  # fmt: skip

    def create(self, data: dict) -> Study:
        return create_study(baselines=data.pop("compare_with"), **data, user=self.context["request"].user)


class OutlookSerializer(serializers.Serializer):
    without_image = serializers.IntegerField()
    votes = serializers.IntegerField()
    seconds = serializers.IntegerField(help_text="Of rating, summed over raters.")
    detectable_gsb = serializers.FloatField()


class PlanQuerySerializer(serializers.Serializer):
    difference = serializers.FloatField(min_value=0.005, max_value=1, help_text="The GSB to detect, as a fraction.")
    votes_per_pair = serializers.IntegerField(min_value=1, max_value=100, default=3)
    sequential = serializers.BooleanField(default=False, help_text="For a study that stops on its verdict.")


class SizeSerializer(serializers.Serializer):
    pairs = serializers.IntegerField()
    pairs_per_category = serializers.IntegerField()
    votes = serializers.IntegerField()
    minutes = serializers.IntegerField()


class PlanSerializer(serializers.Serializer):
    overall = SizeSerializer()
    products = serializers.IntegerField(allow_null=True, help_text="To sample; null when the batch has too few.")
    categories = serializers.IntegerField()
    by_category = SizeSerializer()


class InvitationSerializer(serializers.Serializer):
    names = serializers.ListField(child=serializers.CharField(), help_text="Names or email addresses.")


class SeatSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="rater.name", read_only=True)
    votes = serializers.IntegerField(read_only=True)
    skips = serializers.IntegerField(read_only=True)
    last_vote_at = serializers.DateTimeField(read_only=True, allow_null=True)

    class Meta:
        model = Seat
        fields = ["rater", "name", "excluded", "exclusion_reason", "votes", "skips", "last_vote_at"]


class ExclusionSerializer(serializers.Serializer):
    rater = serializers.IntegerField(min_value=1, max_value=2**63 - 1, help_text="The person's id.")
    excluded = serializers.BooleanField(default=True)
    reason = serializers.CharField(max_length=500, allow_blank=True, default="")


class PairSerializer(serializers.ModelSerializer):
    class Meta:
        model = Pair
        fields = ["id", "kind", "baseline", "sku", "baseline_title", "candidate_title", "expected", "explanation"]


class MarkSerializer(serializers.Serializer):
    pair = serializers.IntegerField()
    kind = serializers.ChoiceField([PairKind.REAL, PairKind.GOLD, PairKind.PRACTICE])
    expected = serializers.ChoiceField(Score.choices, allow_null=True, default=None)
    explanation = serializers.CharField(max_length=1000, allow_blank=True, default="")


class FlagSerializer(serializers.ModelSerializer):
    rater = serializers.CharField(source="seat.rater.name")
    pair = PairSerializer()

    class Meta:
        model = Assignment
        fields = ["id", "rater", "pair", "comment", "voted_at", "flag_reviewed"]


class ReviewSerializer(serializers.Serializer):
    flag = serializers.IntegerField()
