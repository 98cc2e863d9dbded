"""The job that reads what a batch's landing pages say, so that headlines can draw on it."""

import hashlib
import io
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.db import transaction

from annotations.accounts.models import User
from annotations.catalogue.models import Batch, TextKind
from annotations.errors import Refusal
from annotations.fetching.fetcher import Fetcher, FetchError
from annotations.fetching.politeness import Politeness
from annotations.generation.models import LandingPage, PageReading
from annotations.generation.sources import read_products
from annotations.jobs.control import start_job
from annotations.jobs.models import Job, Queue
from annotations.jobs.work import Work
from rewriter.cleaning import clean_title
from rewriter.headlines.ad import Ad

MAX_BYTES = 5 * 2**20
SECONDS_PER_PAGE = 15
RETRY_WAIT = 1.0

_THREADS = 8
_ADS_A_ROUND = 500
_LONGEST_WAIT = 10.0
_LONGEST_LINE = 400
_MOST_LINES = 12
_SHOWN_FAILURES = 10
_HEADINGS = "(//h1 | //h2 | //h3)[not(ancestor::nav | ancestor::footer | ancestor::aside | ancestor::dialog | ancestor::template | ancestor-or-self::*[@hidden])]"  # noqa: E501


@dataclass(frozen=True, slots=True)
class Reading:
    job: Job | None
    read: int
    failed: int
    failures: list[LandingPage]


def reading_of(batch: Batch) -> Reading:
    failed = batch.landing_pages.exclude(error="")
    first = list(failed.select_related("product").order_by("product_id")[:_SHOWN_FAILURES])
    return Reading(_job_of(batch), batch.landing_pages.filter(error="").count(), failed.count(), first)


def check_not_reading(batch: Batch) -> None:
    if (job := _job_of(batch)) and job.is_active:
        raise Refusal(f"The landing pages of {batch} are still being read. Wait for that, or cancel it.")


def _job_of(batch: Batch) -> Job | None:
    reading = PageReading.objects.filter(batch=batch).select_related("job").first()
    return reading.job if reading else None


@transaction.atomic
def start_reading(*, batch: Batch, user: User | None) -> None:
    """Asked again, it tries only the pages that failed: what was read is the evidence for runs already made."""
    batch = Batch.objects.select_for_update().get(pk=batch.pk)
    if not batch.ready or batch.catalogue.kind != TextKind.HEADLINE:
        raise Refusal("Only an imported batch of search ads has landing pages.")
    if not settings.FETCH_IMAGES:
        raise Refusal("Downloads are turned off on this server, by TITLELAB_FETCH_IMAGES.")
    check_not_reading(batch)
    if earlier := _job_of(batch):
        earlier.delete()  # retried, it would run beside the new one
    batch.landing_pages.exclude(error="").delete()
    job = start_job(
        kind="landing_pages",
        queue=Queue.IO,
        subject_id=batch.pk,
        title=f"Read the landing pages of {batch}",
        url=batch.get_absolute_url(),
        user=user,
    )
    PageReading.objects.update_or_create(batch=batch, defaults={"job": job})


def continue_reading(work: Work) -> bool:
    if not (batch := Batch.objects.filter(pk=work.subject_id).first()):
        return True
    waiting, done = batch.products.filter(landing_page=None), batch.landing_pages.count()
    with Fetcher(allowed_hosts=settings.FETCH_ALLOWED_HOSTS) as fetcher, ThreadPoolExecutor(_THREADS) as pool:
        read = partial(_read, fetcher, Politeness())
        while products := read_products(waiting, after=work.cursor.get("after", 0), limit=_ADS_A_ROUND):
            work.report(stage=f"{done:,} of {batch.product_count:,} ads")
            urls = {pk: _address(Ad.read(product)) for pk, product in products.items()}
            earlier = batch.landing_pages.filter(digest__in=set(map(_digest, urls.values())))
            known = {url: (text, error) for url, text, error in earlier.values_list("url", "text", "error").distinct()}
            # One new page for each thread keeps a round short, however slow the servers are.
            new = [url for url in dict.fromkeys(urls.values()) if url not in known][:_THREADS]
            known |= zip(new, pool.map(read, new), strict=True)
            pages = [
                LandingPage(batch=batch, product_id=pk, url=url, digest=_digest(url), text=found[0], error=found[1])
                for pk, url in urls.items()
                if (found := known.get(url))
            ]
            done += len(pages)
            left = [pk for pk, url in urls.items() if url not in known]
            with work.commit(fraction=done / batch.product_count, after=left[0] - 1 if left else max(urls)):
                LandingPage.objects.bulk_create(pages)
            if work.should_yield():
                return False
    return True


def _address(ad: Ad) -> str:
    """The final URL, or else the display URL, without tracking placeholders such as {keyword}."""
    url = re.sub(r"\{[^{}]*\}", "", ad.final_url or ad.display_url)
    return url if not url or re.match(r"\w+://", url) else f"https://{url.removeprefix('//')}"


def _digest(url: str) -> str:
    return hashlib.blake2b(url.encode(), digest_size=16).hexdigest()


def _read(fetcher: Fetcher, politeness: Politeness, url: str) -> tuple[str, str]:
    """The page's text, or why there is none. It runs in a thread, and so stays off the database."""
    if not url:
        return "", "the ad has no URL"
    host = url.lower().split("/")[2]
    for wait in (0.0, RETRY_WAIT):
        if (pause := politeness.pause_left(host)) > _LONGEST_WAIT:
            return "", "the server asked for a pause; try again later"
        time.sleep(max(wait, pause))
        try:
            with politeness.turn(host):
                body = io.BytesIO()
                answer = fetcher.fetch(url, body, max_bytes=MAX_BYTES, seconds=SECONDS_PER_PAGE, accept="text/html")
        except FetchError as error:
            fault = str(error)
            if error.transient:
                continue
            break
        if answer.content_type and "html" not in answer.content_type.lower():
            return "", "the link is not a web page"
        text = page_text(body.getvalue())
        return text, "" if text else "the page has no title, description or heading"
    return "", fault


def page_text(html: bytes) -> str:
    """The title, description and headings, one to a line. A line too long to keep whole is left out."""
    import trafilatura  # slow to import

    tree = trafilatura.load_html(html, MAX_BYTES)
    if tree is None:
        return ""
    # A struck-out price is one that no longer holds.
    for element in tree.xpath("//body//*[self::s or self::del or self::strike or self::script or self::style]"):
        element.drop_tree()
    headings = [" ".join(heading.itertext()) for heading in tree.xpath(_HEADINGS)[:_MOST_LINES]]
    description = trafilatura.extract_metadata(tree, extensive=False).description
    lines = (clean_title(line) for line in (tree.findtext(".//head/title"), description, *headings) if line)
    return "\n".join(list(dict.fromkeys(line for line in lines if 0 < len(line) <= _LONGEST_LINE))[:_MOST_LINES])
