from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from annotations.accounts.access import ADMINS, ANALYSTS, signed_in
from annotations.catalogue import browsing
from annotations.catalogue.images import retry_images
from annotations.catalogue.imaging import SIZES
from annotations.catalogue.models import Batch, Catalogue, ChangeKind, ImageState
from annotations.catalogue.pictures import picture_response
from annotations.catalogue.removal import delete_batch, delete_catalogue
from annotations.catalogue.serializers import (
    BatchSerializer,
    CatalogueSerializer,
    ChangeSerializer,
    ImageSerializer,
    ProblemSerializer,
    ProductSerializer,
    ReadingSerializer,
    UploadSerializer,
)
from annotations.catalogue.uploads import CHOICES, choose_reading, confirm_batch, import_file
from annotations.errors import Refusal
from annotations.paging import ApiPagination
from annotations.refusals import validated


class InFileOrder(CursorPagination):
    """Follow `next`. A cursor costs the same on the millionth row as on the first."""

    ordering = "pk"
    page_size = ApiPagination.page_size
    page_size_query_param = ApiPagination.page_size_query_param
    max_page_size = ApiPagination.max_page_size


class Catalogues(
    mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet
):
    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Catalogue.objects.order_by("-pk")
    serializer_class = CatalogueSerializer

    def perform_destroy(self, catalogue: Catalogue) -> None:
        delete_catalogue(catalogue=catalogue, user=signed_in(self.request))


class Batches(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet):
    read_roles, write_roles = ANALYSTS, ADMINS
    queryset = Batch.objects.select_related("job", "images_job").order_by("-pk")
    serializer_class = BatchSerializer

    @extend_schema(request=UploadSerializer, responses=BatchSerializer)
    def create(self, request: Request) -> Response:
        """Upload a file and start its import. Poll the batch until it is `ready`, or its `job` has failed."""
        data = validated(UploadSerializer, request.data)
        choices = {name: data.pop(name, None) for name in CHOICES}
        batch = import_file(user=signed_in(request), choices=choices, **data)
        return Response(BatchSerializer(batch).data, status.HTTP_200_OK if batch.ready else status.HTTP_201_CREATED)

    def perform_destroy(self, batch: Batch) -> None:
        delete_batch(batch=batch, user=signed_in(self.request))

    @extend_schema(request=ReadingSerializer)
    @action(detail=True, methods=["post"])
    def reading(self, request: Request, pk: str) -> Response:
        """Replace the choices of an upload that is not yet imported, and get its new preview."""
        data = validated(ReadingSerializer, request.data)
        choose_reading(batch=(batch := self.get_object()), choices=data, taxonomy=data.get("taxonomy"))
        return Response(BatchSerializer(batch).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Import a previewed upload. The answer is the catalogue's newest batch when that is the same file."""
        return Response(BatchSerializer(confirm_batch(batch=self.get_object(), user=signed_in(request))).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="retry-images")
    def retry_images(self, request: Request, pk: str) -> Response:
        retry_images(batch=self.get_object(), user=signed_in(request))
        return Response(BatchSerializer(self.get_object()).data)

    @extend_schema(responses=ProductSerializer(many=True), parameters=[OpenApiParameter("q", description="Words")])
    @action(detail=True, pagination_class=InFileOrder)
    def products(self, request: Request, pk: str) -> Response:
        return self._page(ProductSerializer, browsing.search_products(self._ready(), request.GET.get("q", "")))

    @extend_schema(responses=ProblemSerializer(many=True))
    @action(detail=True, pagination_class=InFileOrder)
    def problems(self, request: Request, pk: str) -> Response:
        """The faults of rows. Those of images are under `images`, and both are in `problems-csv`."""
        return self._page(ProblemSerializer, self._ready().problems.all())

    @extend_schema(responses=ImageSerializer(many=True), parameters=[OpenApiParameter("state", enum=ImageState.values)])
    @action(detail=True, pagination_class=InFileOrder)
    def images(self, request: Request, pk: str) -> Response:
        return self._page(ImageSerializer, self._ready().images.filter(**_only(request, "state", ImageState.values)))

    @extend_schema(responses=ChangeSerializer(many=True), parameters=[OpenApiParameter("kind", enum=ChangeKind.values)])
    @action(detail=True, pagination_class=InFileOrder)
    def changes(self, request: Request, pk: str) -> Response:
        """What is new, changed and gone since the catalogue's batch before."""
        changes = self._ready().changed_products.filter(**_only(request, "kind", ChangeKind.values))
        return self._page(ChangeSerializer, changes)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True, url_path="problems-csv")
    def problems_csv(self, request: Request, pk: str) -> HttpResponseBase:
        return browsing.problems_download(self._ready())

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True, queryset=Batch.objects.exclude(file=""))
    def original(self, request: Request, pk: str) -> HttpResponseBase:
        """The file as it was uploaded."""
        return browsing.original_download(self.get_object())

    def _ready(self) -> Batch:
        if not (batch := self.get_object()).ready:
            raise Refusal("The batch is not imported yet.")
        return batch

    def _page(self, serializer: type[Serializer], rows: QuerySet) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)


class Pictures(APIView):
    read_roles = ANALYSTS

    @extend_schema(
        parameters=[OpenApiParameter("size", enum=list(SIZES), default="card")],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, digest: str) -> HttpResponseBase:
        return picture_response(digest, request.GET.get("size", "card"))


def _only(request: Request, name: str, values: list[str]) -> dict[str, str]:
    if (value := request.GET.get(name)) and value not in values:
        raise Refusal(f"`{name}` is one of {', '.join(values)}.")
    return {name: value} if value else {}


router = SimpleRouter()
router.register("catalogues", Catalogues)
router.register("batches", Batches)
urlpatterns = [path("pictures/<slug:digest>/", Pictures.as_view(), name="picture"), *router.urls]
