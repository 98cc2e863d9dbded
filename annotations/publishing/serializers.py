"""What the pages and the API accept, and what the API gives back."""

from rest_framework import serializers

from annotations.catalogue.models import Catalogue
from annotations.jobs.api import JobSerializer
from annotations.publishing.feed_urls import create_feed_url
from annotations.publishing.files import FILES
from annotations.publishing.models import Action, Decision, FeedUrl, IdMap, Release, Ruling
from annotations.publishing.proposals import ONLY, PAGE_SIZE, STATES
from annotations.publishing.releases import publish


class ReviewQuery(serializers.Serializer):
    study = serializers.IntegerField(
        required=False, max_value=2**62, help_text="Default: the newest of this generator."
    )
    state = serializers.ChoiceField(list(STATES), default="", allow_blank=True)
    only = serializers.ChoiceField(list(ONLY), default="", allow_blank=True)
    search = serializers.CharField(
        default="", allow_blank=True, max_length=200, help_text="Id, title, brand or category."
    )
    confidence = serializers.FloatField(default=0, min_value=0, max_value=1, help_text="The least.")
    after = serializers.IntegerField(default=0, min_value=0, max_value=2**62, help_text="`next` of the page before.")


class SearchQuery(ReviewQuery):
    room = serializers.IntegerField(default=PAGE_SIZE, min_value=1, max_value=PAGE_SIZE)


class BulkRequest(ReviewQuery):
    action = serializers.ChoiceField(Action.choices)


class DecisionRequest(serializers.Serializer):
    id = serializers.CharField(help_text="The product's id in the file.")
    action = serializers.ChoiceField(Action.choices)
    texts = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        default=list,
        max_length=100,
        help_text="An edit to approve: one title, or an ad's headlines, best first.",
    )


class CheckFlagSerializer(serializers.Serializer):
    check = serializers.CharField()
    message = serializers.CharField()
    inherited = serializers.BooleanField(help_text="The title that was rewritten has this fault too.")


class ProposalSerializer(serializers.Serializer):
    id = serializers.CharField(source="sku")
    title = serializers.CharField(source="product.title")
    generated = serializers.CharField(source="text")
    text = serializers.CharField(source="shown", help_text="As edited, if it was.")
    further = serializers.ListField(source="shown_further", child=serializers.CharField())
    confidence = serializers.FloatField(allow_null=True)
    state = serializers.CharField()
    votes = serializers.CharField(help_text="good, down or empty.")
    variants = serializers.IntegerField(help_text="Further products on this page that a decision on it reaches.")
    flags = CheckFlagSerializer(many=True)


class ReviewSerializer(serializers.Serializer):
    study = serializers.IntegerField(allow_null=True)
    verdict = serializers.CharField()
    harmed_categories = serializers.ListField(child=serializers.CharField())
    counts = serializers.DictField(child=serializers.IntegerField())
    next = serializers.IntegerField(allow_null=True)
    results = ProposalSerializer(many=True)


class RulingSerializer(serializers.ModelSerializer):
    job = JobSerializer(allow_null=True)
    created_by = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Ruling
        fields = ["id", "action", "basis", "generator", "outcome", "job", "created_by", "created_at"]


class DecisionSerializer(serializers.ModelSerializer):
    ruling = RulingSerializer()
    ended_by = RulingSerializer(allow_null=True)

    class Meta:
        model = Decision
        fields = ["id", "sku", "source", "proposal", "text", "further", "approved", "ruling", "ended_by"]


class ReleaseSerializer(serializers.ModelSerializer):
    job = JobSerializer(read_only=True, allow_null=True)
    created_by = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Release
        read_only_fields = ["batch", "title_count", "label_slot", "ready", "live", "created_at"]
        fields = ["id", "catalogue", "name", *read_only_fields, "job", "created_by"]
        validators: list = []

    def create(self, data: dict) -> Release:
        return publish(**data, user=self.context["request"].user)


class IdMapSerializer(serializers.ModelSerializer):
    file = serializers.FileField(write_only=True, help_text="The platform's feed, or shop_id and platform_id.")
    matched = serializers.IntegerField(read_only=True)

    class Meta:
        model = IdMap
        read_only_fields = ["name", "rows", "matches", "unmatched"]
        fields = ["file", "matched", *read_only_fields]


class ReadinessSerializer(serializers.Serializer):
    approved = serializers.IntegerField()
    stale = serializers.IntegerField(help_text="Approved, but the product has changed or gone since.")
    publishable = serializers.IntegerField()
    matched = serializers.IntegerField(allow_null=True, help_text="Publishable, with an uploaded platform id.")
    needs_ids = serializers.BooleanField(help_text="The ad platform does not know the file's own ids.")
    files = serializers.ListField(child=serializers.CharField())


class FeedUrlSerializer(serializers.ModelSerializer):
    catalogue = serializers.PrimaryKeyRelatedField(queryset=Catalogue.objects.all())
    file = serializers.ChoiceField(list(FILES))
    url = serializers.CharField(read_only=True, required=False, help_text="Given only on creation.")

    class Meta:
        model = FeedUrl
        read_only_fields = ["fetched_at", "created_at"]
        fields = ["id", "catalogue", "file", "url", *read_only_fields]

    def create(self, data: dict) -> FeedUrl:
        feed_url, address = create_feed_url(**data, user=self.context["request"].user)
        feed_url.url = address  # type: ignore[attr-defined]
        return feed_url
