"""The one way in which titlelab asks another server for anything.

    with Fetcher(allowed_hosts=settings.FETCH_ALLOWED_HOSTS) as fetcher:
        page = io.BytesIO()
        answer = fetcher.fetch(url, page, max_bytes=2_000_000, seconds=20)

Links come from users' files, so private and loopback addresses are refused at every hop unless the operator allows
the host. The address that was checked is the one connected to. No cookie, proxy or .netrc is ever used.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import IO, Self
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests_hardened.ip_filter import InvalidIPAddress
from requests_hardened.ip_filter_adapter import IPFilterAdapter

from annotations.fetching.deadline import TimedAdapter, deadline, seconds_left

MAX_REDIRECTS = 5
USER_AGENT = "titlelab (fetches what a shop's own product feed links to)"

_TRY_AGAIN = {408, 425, 429, 500, 502, 503, 504}
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class FetchError(Exception):
    """Why a download failed, as a phrase for the user. `retry_after` is the wait that the server asked for."""

    def __init__(self, reason: str, *, transient: bool = False, retry_after: float = 0.0) -> None:
        super().__init__(reason)
        self.transient = transient
        self.retry_after = retry_after


@dataclass(frozen=True, slots=True)
class Answer:
    url: str  # after redirects
    content_type: str


class _GuardedAdapter(IPFilterAdapter, TimedAdapter):
    def __init__(self, scheme: str) -> None:
        IPFilterAdapter.__init__(self, is_https_proto=scheme == "https")


class Fetcher:
    """Keeps connections open between downloads, and may be shared by threads. An allowed host may name a port."""

    def __init__(self, *, allowed_hosts: Iterable[str] = ()) -> None:
        self._allowed = {host.strip().lower() for host in allowed_hosts}
        self._trusting = TimedAdapter()
        self._guarded = {scheme: _GuardedAdapter(scheme) for scheme in ("http", "https")}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for adapter in (self._trusting, *self._guarded.values()):
            adapter.close()

    def fetch(
        self,
        url: str,
        into: IO[bytes],
        *,
        max_bytes: int,
        seconds: float,
        accept: str = "*/*",
        on_block: Callable[[], object] = lambda: None,
    ) -> Answer:
        """Write the body to `into`. The caps count decompressed bytes, and time over all redirects."""
        deadline.set(time.monotonic() + seconds)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                with self._ask(url, accept) as response:
                    if not response.is_redirect:
                        _check_status(response)
                        for block in _blocks(response, max_bytes):
                            into.write(block)
                            on_block()
                        return Answer(url, response.headers.get("Content-Type", ""))
                    url = urljoin(url, response.headers["Location"].encode("latin-1").decode(errors="replace"))
        except InvalidIPAddress:
            raise FetchError("the link leads to a private address, and the operator has not allowed its host") from None
        except requests.exceptions.SSLError:
            raise FetchError("the server's certificate is not trusted") from None
        except (ValueError, urllib3.exceptions.LocationValueError):
            raise FetchError("the link is not a valid web address") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError, TimeoutError) as error:
            slow = isinstance(error, requests.Timeout | TimeoutError) or time.monotonic() >= deadline.get()
            reason = "the server took too long" if slow else "the server could not be reached, or broke off"
            raise FetchError(reason, transient=True) from None
        raise FetchError(f"the link redirects more than {MAX_REDIRECTS} times")

    def _ask(self, url: str, accept: str) -> requests.Response:
        # Straight to an adapter: a Session would read a redirect's whole body, however large.
        headers = {"User-Agent": USER_AGENT, "Accept": accept, "Accept-Encoding": "gzip"}
        request = requests.Request("GET", url, headers=headers).prepare()
        parts = urlsplit(request.url or "")
        if parts.scheme not in self._guarded:
            raise FetchError("only http and https links can be fetched")
        port = parts.port or (443 if parts.scheme == "https" else 80)
        allowed = self._allowed & {parts.hostname, f"{parts.hostname}:{port}"}
        adapter = self._trusting if allowed else self._guarded[parts.scheme]
        return adapter.send(request, stream=True, timeout=seconds_left())


def _check_status(response: requests.Response) -> None:
    if (status := response.status_code) != HTTPStatus.OK:
        wait = response.headers.get("Retry-After", "")
        raise FetchError(
            f"the server answered {status} {_PHRASES.get(status, '')}".strip(),
            transient=status in _TRY_AGAIN,
            retry_after=float(wait) if wait.isdecimal() else 0.0,
        )


def _blocks(response: requests.Response, max_bytes: int) -> Iterator[bytes]:
    too_large = FetchError(f"the file is larger than {max_bytes / 2**20:,.0f} MB")
    if (response.raw.length_remaining or 0) > max_bytes:
        raise too_large
    size = 0
    for block in response.iter_content(64 * 1024):
        size += len(block)
        if size > max_bytes:
            raise too_large
        yield block
