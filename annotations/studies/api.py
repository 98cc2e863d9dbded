"""The API with which admins run a study."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from annotations.accounts.access import ADMINS, ANALYSTS, signed_in
from annotations.accounts.api import LinkSerializer, describe_links
from annotations.generation.models import Run
from annotations.refusals import validated
from annotations.studies import lifecycle, rating_api, seats
from annotations.studies import serializers as shapes
from annotations.studies.controls import mark_pair
from annotations.studies.exclusion import set_excluded
from annotations.studies.models import Study
from annotations.studies.planning import plan_study


class Studies(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST prepares a study. Poll it until its state is `draft`, then open it."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Study.objects.listed()
    serializer_class = shapes.StudySerializer

    def _page(self, shape: type[Serializer], rows: QuerySet | Sequence) -> Response:
        return self.get_paginated_response(shape(self.paginate_queryset(rows), many=True).data)

    @extend_schema(parameters=[OpenApiParameter("confirm", description="The study's name, if it holds votes.")])
    def destroy(self, request: Request, pk: str) -> Response:
        confirmation = request.query_params.get("confirm", "")
        lifecycle.delete_study(study=self.get_object(), confirmation=confirmation, by=signed_in(request))
        return Response(status=204)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def open(self, request: Request, pk: str) -> Response:
        lifecycle.open_study(study=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def pause(self, request: Request, pk: str) -> Response:
        lifecycle.pause_study(study=self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: str) -> Response:
        """Closing is final."""
        lifecycle.close_study(study=self.get_object(), by=signed_in(request))
        return self.retrieve(request)

    @extend_schema(responses=shapes.OutlookSerializer)
    @action(detail=True)
    def outlook(self, request: Request, pk: str) -> Response:
        """What the study asks of its raters."""
        return Response(shapes.OutlookSerializer(lifecycle.outlook(self.get_object())).data)

    @extend_schema(request=shapes.InvitationSerializer, responses=LinkSerializer(many=True))
    @action(detail=True, methods=["post"], pagination_class=None)
    def invite(self, request: Request, pk: str) -> Response:
        """Seat raters. Those without a password get a sign-in link."""
        links = seats.invite(study=self.get_object(), **validated(shapes.InvitationSerializer, request.data))
        return Response(describe_links(links))

    @extend_schema(responses=shapes.SeatSerializer(many=True))
    @action(detail=True, url_path="seats")
    def progress(self, request: Request, pk: str) -> Response:
        """Each rater's progress."""
        return self._page(shapes.SeatSerializer, seats.seats_with_progress(self.get_object()))

    @extend_schema(request=shapes.ExclusionSerializer, responses={204: None})
    @action(detail=True, methods=["post"])
    def exclude(self, request: Request, pk: str) -> Response:
        """Exclude a rater, or with `excluded: false` count them again."""
        study, data = self.get_object(), validated(shapes.ExclusionSerializer, request.data)
        set_excluded(seat=get_object_or_404(study.seats, rater=data.pop("rater")), **data, by=signed_in(request))
        return Response(status=204)

    @extend_schema(responses=shapes.PairSerializer(many=True))
    @action(detail=True)
    def design(self, request: Request, pk: str) -> Response:
        """Every pair of the study."""
        pairs = self.get_object().pairs.order_by("pk")
        ids = self.paginate_queryset(pairs.values_list("pk", flat=True))  # a late page then sorts no whole rows
        return self.get_paginated_response(shapes.PairSerializer(pairs.filter(pk__in=ids), many=True).data)

    @extend_schema(request=shapes.MarkSerializer, responses=shapes.PairSerializer)
    @action(detail=True, methods=["post"])
    def mark(self, request: Request, pk: str) -> Response:
        """Before the study opens, make a pair a gold or practice pair, or a real one again."""
        study, data = self.get_object(), validated(shapes.MarkSerializer, request.data)
        mark_pair(pair=(pair := get_object_or_404(study.pairs, pk=data.pop("pair"))), **data)
        return Response(shapes.PairSerializer(pair).data)

    @extend_schema(responses=shapes.FlagSerializer(many=True))
    @action(detail=True)
    def flags(self, request: Request, pk: str) -> Response:
        return self._page(shapes.FlagSerializer, seats.flags(self.get_object()))

    @extend_schema(request=shapes.ReviewSerializer, responses={204: None})
    @action(detail=True, methods=["post"], url_path="flags/review")
    def review_flag(self, request: Request, pk: str) -> Response:
        flags, data = seats.flags(self.get_object()), validated(shapes.ReviewSerializer, request.data)
        seats.review_flag(flag=get_object_or_404(flags, pk=data["flag"]))
        return Response(status=204)


class Planner(APIView):
    """How many pairs and minutes a study of this run needs."""

    read_roles = ANALYSTS

    @extend_schema(parameters=[shapes.PlanQuerySerializer], responses=shapes.PlanSerializer)
    def get(self, request: Request, pk: int) -> Response:
        run, query = get_object_or_404(Run, pk=pk), validated(shapes.PlanQuerySerializer, request.query_params)
        return Response(shapes.PlanSerializer(plan_study(run=run, **query)).data)


router = SimpleRouter()
router.register("studies", Studies)
urlpatterns = [*rating_api.urlpatterns, path("runs/<int:pk>/plan/", Planner.as_view(), name="run-plan"), *router.urls]
