"""Secret addresses from which a platform fetches the live release."""

import secrets

from django.conf import settings
from django.http import FileResponse, Http404
from django.urls import reverse
from django.utils import timezone

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.accounts.tokens import secret_digest
from annotations.catalogue.models import Catalogue
from annotations.errors import Refusal
from annotations.publishing.files import available, download, obstacle
from annotations.publishing.models import FeedUrl
from annotations.publishing.platforms import format_of, newest_batch


def fetchable(catalogue: Catalogue) -> dict[str, str]:
    """The record names people, so it is never public. Google Ads Editor fetches nothing."""
    return {
        name: label
        for name, label in available(newest_batch(catalogue)).items()
        if name not in ("record.csv", "ads-editor.csv")
    }


def create_feed_url(*, catalogue: Catalogue, file: str, user: User) -> tuple[FeedUrl, str]:
    """The stored row and its address, which can be shown only now."""
    batch = newest_batch(catalogue)
    if file not in (names := fetchable(catalogue)):
        raise Refusal(
            obstacle(file, batch) or f"A feed URL can serve: {', '.join(names) or 'nothing of this catalogue'}."
        )
    if not catalogue.releases.filter(live=True).exists():
        raise Refusal("Publish a release first, so that the address has something to serve.")
    secret = secrets.token_urlsafe(32)
    feed_url = FeedUrl.objects.create(catalogue=catalogue, file=file, digest=secret_digest(secret), created_by=user)
    audit(user, f"Created a feed URL for {catalogue}")
    name = file if "." in file else f"products.{format_of(batch)}"  # platforms go by the ending
    return feed_url, settings.BASE_URL + reverse("publishing:feed", args=[secret, name])


def revoke_feed_url(*, feed_url: FeedUrl, user: User) -> None:
    audit(user, f"Revoked a feed URL of {feed_url.catalogue}")
    feed_url.delete()


def serve_feed(secret: str) -> FileResponse:
    feed_url = FeedUrl.objects.filter(digest=secret_digest(secret)).first()
    if not feed_url or not (release := feed_url.catalogue.releases.filter(live=True).first()):
        raise Http404
    response = download(release=release, name=feed_url.file)
    response["X-Robots-Tag"] = "noindex"
    FeedUrl.objects.filter(pk=feed_url.pk).update(fetched_at=timezone.now())
    return response
