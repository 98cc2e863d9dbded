from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView

from annotations.accounts.access import ADMINS, ANALYSTS, signed_in
from annotations.catalogue.models import Catalogue
from annotations.generation.api import RunSerializer
from annotations.leftovers import living
from annotations.publishing import approving, files, history, ids, releases
from annotations.publishing import serializers as forms
from annotations.publishing.feed_urls import revoke_feed_url
from annotations.publishing.models import Decision, FeedUrl, Release, Ruling
from annotations.publishing.platforms import newest_batch
from annotations.publishing.query import review_of, selection_of
from annotations.refusals import valid
from annotations.studies.models import Study


class Step(APIView):
    read_roles, write_roles = ANALYSTS, ADMINS


class RewriteTheRest(Step):
    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Run the study's generator on the catalogue's newest batch, unless it has run there. Poll until `ready`."""
        run = approving.rewrite_the_rest(study=get_object_or_404(Study, pk=pk), user=signed_in(request))
        return Response(RunSerializer(run).data)


class ReviewPage(Step):
    @extend_schema(parameters=[forms.ReviewQuery], responses=forms.ReviewSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A run's changed titles, with their votes, checks and state."""
        review = review_of(pk, query := valid(forms.ReviewQuery, request.query_params))
        rows, following = review.page(selection_of(query), after=query["after"])
        found = {
            "study": review.study and review.study.pk,
            "verdict": review.evidence.verdict,
            "harmed_categories": review.evidence.harmed,
            "counts": review.counts(),
        }
        return Response(forms.ReviewSerializer(found | {"next": following, "results": rows}).data)


class DecideOne(Step):
    @extend_schema(request=forms.DecisionRequest, responses={201: forms.RulingSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Approve, edit, reject or clear one product's rewrite, and its variants'."""
        given = valid(forms.DecisionRequest, request.data)
        ruling = approving.decide(
            review=review_of(pk, {}),
            sku=given["id"],
            action=given["action"],
            texts=given["texts"],
            user=signed_in(request),
        )
        return Response(forms.RulingSerializer(ruling).data, status=201)


class DecideMany(Step):
    @extend_schema(request=forms.BulkRequest, responses={202: forms.RulingSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Rule on all that a filter finds. To approve, `only` is `good` or the study shows a win. Poll the ruling."""
        query = valid(forms.BulkRequest, request.data)
        ruling = approving.decide_all(
            review=review_of(pk, query), action=query["action"], selection=selection_of(query), user=signed_in(request)
        )
        return Response(forms.RulingSerializer(ruling).data, status=202)


class RulingDetail(Step, generics.RetrieveAPIView):
    queryset = Ruling.objects.all()
    serializer_class = forms.RulingSerializer


@extend_schema(parameters=[OpenApiParameter("view", enum=list(history.VIEWS)), OpenApiParameter("search")])
class Decisions(Step, generics.ListAPIView):
    """Who approved or rejected what."""

    queryset = Decision.objects.none()
    serializer_class = forms.DecisionSerializer

    def get_queryset(self) -> QuerySet[Decision]:
        catalogue, query = get_object_or_404(Catalogue, pk=self.kwargs["pk"]), self.request.query_params
        found = history.decisions(catalogue, view=query.get("view", "approved"), search=query.get("search", ""))
        return found.select_related("ruling__job", "ended_by__job")


class Withdraw(Step):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        approving.withdraw(decision=get_object_or_404(living(Decision), pk=pk), user=signed_in(request))
        return Response(status=204)


class Readiness(Step):
    @extend_schema(responses=forms.ReadinessSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What a release would hold now."""
        catalogue = get_object_or_404(Catalogue, pk=pk)
        batch, found = newest_batch(catalogue), releases.readiness(catalogue)
        more = {"stale": found.stale, "needs_ids": not ids.has_own_ids(batch), "files": list(files.available(batch))}
        return Response(forms.ReadinessSerializer(vars(found) | more).data)


class PlatformIds(Step):
    @extend_schema(request={"multipart/form-data": forms.IdMapSerializer}, responses={201: forms.IdMapSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Match the ad platform's ids to the catalogue's products."""
        given = valid(forms.IdMapSerializer, request.data)
        id_map = ids.upload_ids(catalogue=get_object_or_404(Catalogue, pk=pk), **given, user=signed_in(request))
        return Response(forms.IdMapSerializer(id_map).data, status=201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        ids.forget_ids(catalogue=get_object_or_404(Catalogue, pk=pk), user=signed_in(request))
        return Response(status=204)


class Releases(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST publishes a catalogue's approved titles. Poll the release until it is `live`."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Release.objects.select_related("job", "created_by").order_by("-pk")
    serializer_class = forms.ReleaseSerializer

    def perform_destroy(self, release: Release) -> None:
        releases.delete_release(release=release, user=signed_in(self.request))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def restore(self, request: Request, pk: str) -> Response:
        """Make this release the live one."""
        releases.make_live(release=(release := self.get_object()), user=signed_in(request))
        return Response(self.get_serializer(release).data)


class ReleaseFile(Step):
    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", enum=list(files.FILES))],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, name: str) -> FileResponse:
        return files.download(release=get_object_or_404(Release, pk=pk), name=name)


class FeedUrls(mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    """POST makes a secret address for the live release, and DELETE revokes it."""

    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = FeedUrl.objects.order_by("-pk")
    serializer_class = forms.FeedUrlSerializer

    def perform_destroy(self, feed_url: FeedUrl) -> None:
        revoke_feed_url(feed_url=feed_url, user=signed_in(self.request))


router = SimpleRouter()
router.register("releases", Releases)
router.register("feed-urls", FeedUrls)
urlpatterns = [
    path("studies/<int:pk>/rewrite-the-rest/", RewriteTheRest.as_view()),
    path("runs/<int:pk>/review/", ReviewPage.as_view()),
    path("runs/<int:pk>/review/one/", DecideOne.as_view()),
    path("runs/<int:pk>/review/many/", DecideMany.as_view()),
    path("rulings/<int:pk>/", RulingDetail.as_view()),
    path("decisions/<int:pk>/withdraw/", Withdraw.as_view()),
    path("catalogues/<int:pk>/decisions/", Decisions.as_view()),
    path("catalogues/<int:pk>/readiness/", Readiness.as_view()),
    path("catalogues/<int:pk>/platform-ids/", PlatformIds.as_view()),
    path("releases/<int:pk>/files/<str:name>", ReleaseFile.as_view()),
    *router.urls,
]
