from dataclasses import asdict

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotations.accounts.access import ANALYSTS
from annotations.reports import downloads
from annotations.reports.breakdowns import DIMENSIONS, break_down
from annotations.reports.browser import VIEWS, PairList
from annotations.reports.history import opened_studies
from annotations.reports.query import chosen_baseline, study_or_404, wants_pseudonyms
from annotations.reports.raters import between_raters, rater_results, tally_for_raters
from annotations.reports.records import summary_document
from annotations.reports.tally import Tally
from annotations.studies.models import Study

BASELINE = OpenApiParameter("baseline", description="A baseline's id or name. Default: the study's first.")
BY = OpenApiParameter("by", description=f"One of {', '.join(DIMENSIONS)}, or column:HEADER.", default="category")
PSEUDONYMS = OpenApiParameter("pseudonyms", bool, description="Call raters Rater 1, Rater 2 and so on.", default=False)


class PairResultSerializer(serializers.Serializer):
    item = serializers.IntegerField(source="pair.pk")
    product_id = serializers.CharField(source="pair.sku")
    category = serializers.CharField(source="pair.category")
    brand = serializers.CharField(source="pair.brand")
    baseline_title = serializers.CharField(source="pair.baseline_title")
    candidate_title = serializers.CharField(source="pair.candidate_title")
    good = serializers.IntegerField()
    same = serializers.IntegerField()
    bad = serializers.IntegerField()


class OutingSerializer(serializers.ModelSerializer):
    generator = serializers.IntegerField(source="candidate.generator_id")
    generator_name = serializers.CharField(source="candidate.generator.name")
    generator_version = serializers.CharField(source="candidate.version")
    by_baseline = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = ["id", "name", "opened_at", "generator", "generator_name", "generator_version", "by_baseline"]

    def get_by_baseline(self, study: Study) -> dict:
        return {each.baseline: each.summary.as_dict() for each in Tally(study).comparisons.values()}


class Report(APIView):
    read_roles = ANALYSTS

    @extend_schema(parameters=[PSEUDONYMS], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """The study's figures as `gsb --json` gives them: pooled at the top level, and under `by_baseline`."""
        return Response(summary_document(Tally(study_or_404(pk)), pseudonyms=wants_pseudonyms(request.query_params)))


class Breakdown(APIView):
    read_roles = ANALYSTS

    @extend_schema(parameters=[BASELINE, BY], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """GSB in each group, with 95% intervals that hold for all groups at once."""
        tally, by = Tally(study_or_404(pk)), request.query_params.get("by", "category")
        baseline = chosen_baseline(tally, request.query_params)
        groups = [asdict(group) for group in break_down(tally, baseline, by)]
        return Response({"baseline": tally.baselines[baseline], "by": by, "groups": groups})


class Raters(APIView):
    read_roles = ANALYSTS

    @extend_schema(parameters=[PSEUDONYMS], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """Each rater's rates, side bias, speed, checks and consistency, and the agreement of every two."""
        tally, pseudonyms = tally_for_raters(study_or_404(pk)), wants_pseudonyms(request.query_params)
        return Response(
            {
                "raters": [asdict(each) for each in rater_results(tally, pseudonyms=pseudonyms)],
                "between_raters": [asdict(each) for each in between_raters(tally, pseudonyms=pseudonyms)],
            }
        )


class Pairs(generics.GenericAPIView):
    read_roles = ANALYSTS
    serializer_class = PairResultSerializer

    @extend_schema(
        parameters=[BASELINE, OpenApiParameter("view", enum=list(VIEWS), default="all")],
        responses=PairResultSerializer(many=True),
    )
    def get(self, request: Request, pk: int) -> Response:
        """The pairs that have votes, with their counts."""
        tally, query = Tally(study_or_404(pk)), request.query_params
        found = PairList(tally, chosen_baseline(tally, query), query.get("view", "all"))
        page = self.paginate_queryset(found)  # type: ignore[arg-type]  # it needs only len() and slices
        return self.get_paginated_response(PairResultSerializer(page, many=True).data)


class Export(APIView):
    read_roles = ANALYSTS

    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=downloads.FILES), PSEUDONYMS, BASELINE, BY],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, name: str) -> StreamingHttpResponse:
        """One of the report's files. `baseline` and `by` apply to breakdown.svg."""
        return downloads.download(study=study_or_404(pk), name=name, query=request.query_params)


class History(generics.ListAPIView):
    """Every study that has been opened, by generator, with its figures."""

    read_roles = ANALYSTS
    queryset = opened_studies()
    serializer_class = OutingSerializer


urlpatterns = [
    path("studies/<int:pk>/report/", Report.as_view()),
    path("studies/<int:pk>/report/breakdown/", Breakdown.as_view()),
    path("studies/<int:pk>/report/pairs/", Pairs.as_view()),
    path("studies/<int:pk>/report/raters/", Raters.as_view()),
    path("studies/<int:pk>/exports/<str:name>", Export.as_view()),
    path("history/", History.as_view()),
]
