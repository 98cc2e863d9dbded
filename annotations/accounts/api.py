from collections.abc import Sequence

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotations.accounts.access import ADMINS, EVERYONE, signed_in
from annotations.accounts.links import issue_link, links_are_local
from annotations.accounts.mail import email_invitations
from annotations.accounts.models import ApiToken, Role, User
from annotations.accounts.people import add_person, change_person
from annotations.accounts.tokens import create_token


class Switch(serializers.BooleanField):
    default_empty_html = empty  # a form that leaves it out would otherwise turn it off


class PersonSerializer(serializers.ModelSerializer):
    is_active = Switch(required=False)

    class Meta:
        model = User
        fields = ["id", "name", "role", "is_active", "last_login"]
        read_only_fields = ["last_login"]

    def create(self, data: dict) -> User:
        role, is_active = data.get("role", Role.RATER), data.get("is_active", True)
        return add_person(name=data["name"], role=role, is_active=is_active, must_be_new=True)

    def update(self, user: User, data: dict) -> User:
        if data.get("name", user.name) != user.name:
            raise serializers.ValidationError({"name": "A name cannot be changed."})
        role, is_active = data.get("role", user.role), data.get("is_active", user.is_active)
        change_person(user=user, role=role, is_active=is_active, by=self.context["request"].user)
        return user


class LinkSerializer(serializers.Serializer):
    person = PersonSerializer()
    link = serializers.URLField(allow_null=True, help_text="Signs the person in once, and replaces earlier links.")
    emailed = serializers.BooleanField()
    only_this_machine = serializers.SerializerMethodField()

    def get_only_this_machine(self, link: dict) -> bool:
        """True until TITLELAB_BASE_URL names a shared address."""
        return links_are_local()


def describe_links(links: Sequence[tuple[User, str | None]]) -> list[dict]:
    emailed = email_invitations(links)
    return [LinkSerializer({"person": user, "link": link, "emailed": user in emailed}).data for user, link in links]


class TokenSerializer(serializers.ModelSerializer):
    secret = serializers.CharField(read_only=True, required=False, help_text="Given once, on creation.")

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "secret"]

    def create(self, data: dict) -> ApiToken:
        token, secret = create_token(user=self.context["request"].user, name=data["name"])
        token.secret = secret  # type: ignore[attr-defined]
        return token


class People(mixins.CreateModelMixin, mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    read_roles = write_roles = ADMINS
    queryset = User.objects.order_by("pk")
    serializer_class = PersonSerializer

    @extend_schema(request=None, responses=LinkSerializer)
    @action(detail=True, methods=["post"])
    def link(self, request: Request, pk: str) -> Response:
        """Issue a one-time sign-in link."""
        user = self.get_object()
        return Response(describe_links([(user, issue_link(user=user))])[0])


class Tokens(mixins.CreateModelMixin, mixins.ListModelMixin, mixins.DestroyModelMixin, viewsets.GenericViewSet):
    """Your own API tokens."""

    read_roles = write_roles = EVERYONE
    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return signed_in(self.request).tokens.order_by("pk")


class Me(generics.RetrieveAPIView):
    read_roles = EVERYONE
    serializer_class = PersonSerializer

    def get_object(self) -> User:
        return signed_in(self.request)


router = SimpleRouter()
router.register("people", People)
router.register("tokens", Tokens)
urlpatterns = [path("me/", Me.as_view(), name="me"), *router.urls]
