"""The API that raters use, and the voting page with them."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics, serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.accounts.access import EVERYONE, signed_in
from annotations.studies.cards import show_hand, sides
from annotations.studies.dealing import deal
from annotations.studies.design import MAX_TAG_LENGTH, MAX_TAGS
from annotations.studies.models import Assignment, Choice, Seat, Standing, Study
from annotations.studies.voting import Ballot, Status, record_vote

MAX_BALLOTS, MAX_COMMENT, MAX_SUGGESTION = 200, 2000, 500
MAX_REVISION, MAX_MILLISECONDS = 2**53 - 1, 2**31 - 1


class BallotSerializer(serializers.Serializer):
    card = serializers.UUIDField()
    choice = serializers.ChoiceField(Choice.values)
    revision = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_REVISION, help_text="1 by default. To change a vote, send more."
    )
    milliseconds = serializers.IntegerField(required=False, min_value=0, max_value=MAX_MILLISECONDS)
    tags = serializers.ListField(
        child=serializers.CharField(max_length=MAX_TAG_LENGTH), required=False, max_length=MAX_TAGS
    )
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT)
    suggestion = serializers.CharField(required=False, allow_blank=True, max_length=MAX_SUGGESTION)


class TurnSerializer(serializers.Serializer):
    votes = serializers.ListField(child=BallotSerializer(), required=False, max_length=MAX_BALLOTS)
    deal = serializers.BooleanField(default=True, help_text="Top up your hand and return it.")
    rater = serializers.IntegerField(required=False, help_text="Refuse with 409 unless this is your id.")


class CardSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    revision = serializers.IntegerField()
    left = serializers.CharField()
    right = serializers.CharField()
    brand = serializers.CharField()
    category = serializers.CharField()
    description = serializers.CharField()
    display_url = serializers.CharField()
    attributes = serializers.DictField(child=serializers.CharField())
    picture = serializers.CharField(allow_null=True)
    labels = serializers.ListField(child=serializers.CharField(), required=False, help_text="In an open study.")
    practice = serializers.DictField(required=False, help_text="A practice pair's answer and explanation.")


class HandSerializer(serializers.Serializer):
    state = serializers.CharField(help_text="open, waiting, finished, preparing, draft, paused or closed")
    done = serializers.IntegerField()
    remaining = serializers.IntegerField()
    cards = CardSerializer(many=True)


class OutcomeSerializer(serializers.Serializer):
    receipts = serializers.ListField(child=serializers.ChoiceField(list(Status)), help_text="One for each vote.")
    hand = HandSerializer(required=False, help_text="When asked for, or when it changed. It replaces the last one.")


class OtherRater(exceptions.APIException):
    status_code = 409
    default_detail = "Someone else is signed in."


class Turn(APIView):
    """Send votes and get the next pairs. Send `{}` to start. Sending a vote again is harmless."""

    write_roles = EVERYONE
    parser_classes = [JSONParser]
    reader = TurnSerializer()  # built once: copying its fields for each request would cost more than the vote

    @extend_schema(request=TurnSerializer, responses=OutcomeSerializer)
    def post(self, request: Request, pk: int) -> Response:
        turn, rater = self.reader.run_validation(request.data), signed_in(request)
        if pk >= 2**63:  # the ORM would find nothing, but SQLite refuses such a number in SQL
            raise exceptions.NotFound
        if turn.get("rater", rater.pk) != rater.pk:
            raise OtherRater
        ballots = [Ballot(**vote) for vote in turn.get("votes", [])]
        if tags := {tag for ballot in ballots for tag in ballot.tags}:
            known = get_object_or_404(Study, pk=pk, seats__rater=rater).reason_tags
            if not tags <= set(known):
                raise exceptions.ValidationError({"tags": f"This study's tags are: {', '.join(known)}."})
        receipts = [record_vote(study_id=pk, rater=rater, ballot=ballot) for ballot in ballots]
        if all(receipt.status == Status.UNKNOWN for receipt in receipts):
            get_object_or_404(Seat, study=pk, rater=rater)
        outcome: dict[str, Any] = {"receipts": [receipt.status for receipt in receipts]}
        if turn["deal"] or any(receipt.hand_changed for receipt in receipts):
            outcome["hand"] = show_hand(deal(study_id=pk, rater=rater))
        return Response(outcome)


class OwnStudySerializer(serializers.ModelSerializer):
    class Meta:
        model = Study
        fields = ["id", "name", "state", "blind", "guidelines", "reason_tags", "visible_length"]


class OwnStudies(generics.ListAPIView):
    """The studies that you were invited to."""

    read_roles = EVERYONE
    queryset = Study.objects.none()
    serializer_class = OwnStudySerializer

    def get_queryset(self) -> QuerySet[Study]:
        return Study.objects.filter(seats__rater=signed_in(self.request)).order_by("-pk")


class OwnVoteSerializer(serializers.ModelSerializer):
    card = serializers.UUIDField(source="token")
    titles = serializers.SerializerMethodField(help_text="Left, then right.")

    class Meta:
        model = Assignment
        fields = ["card", "titles", "choice", "revision", "tags", "comment", "suggestion", "voted_at"]

    def get_titles(self, assignment: Assignment) -> list[str]:
        return list(sides(assignment))


class OwnVotes(generics.ListAPIView):
    """Your standing answers in a study, newest first."""

    read_roles = EVERYONE
    queryset = Assignment.objects.none()
    serializer_class = OwnVoteSerializer

    def get_queryset(self) -> QuerySet[Assignment]:
        seat = get_object_or_404(
            Seat, study=get_object_or_404(Study, pk=self.kwargs["pk"]), rater=signed_in(self.request)
        )
        answered = seat.assignments.filter(state__in=(Standing.VOTED, Standing.PASSED))
        return answered.select_related("pair").order_by("-pk")


urlpatterns = [
    path("rating/<int:pk>/", Turn.as_view(), name="rating-turn"),
    path("rating/<int:pk>/votes/", OwnVotes.as_view(), name="rating-votes"),
    path("rating/", OwnStudies.as_view(), name="rating-studies"),
]
