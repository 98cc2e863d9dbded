"""Against a server on loopback, or with the resolver and the connection stubbed so that nothing is sent."""

import gzip
import io
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from annotations.fetching.fetcher import MAX_REDIRECTS, Fetcher, FetchError
from annotations.fetching.politeness import LONGEST_PAUSE, PER_HOST, Politeness
from tests.fetching.server import running_shop


@pytest.fixture
def shop():
    with running_shop() as server:
        yield server


@pytest.fixture
def offline(monkeypatch):
    """Every name resolves to `offline.address`, and a connection is noted in `offline.dialled` but never made."""

    class Network:
        address = ""
        dialled = []

    def resolve(host, port, **options):
        family = socket.AF_INET6 if ":" in Network.address else socket.AF_INET
        return [(family, socket.SOCK_STREAM, 6, "", (Network.address, port))]

    def dial(address, *args, **options):
        Network.dialled.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr("urllib3.util.connection.create_connection", dial)
    return Network


def fetch(url, allowed=(), max_bytes=1000, seconds=30):
    with Fetcher(allowed_hosts=allowed) as fetcher:
        answer = fetcher.fetch(url, body := io.BytesIO(), max_bytes=max_bytes, seconds=seconds)
    return body.getvalue(), answer


def refusal(*args, **options):
    with pytest.raises(FetchError) as caught:
        fetch(*args, **options)
    return caught.value


def test_an_allowed_host_is_fetched_through_redirects(shop, monkeypatch):
    monkeypatch.setenv("http_proxy", shop.url)  # a proxy would be asked for the whole URL
    shop.answers["/old"] = (301, {"Location": "new mug"}, b"")
    shop.answers["/new%20mug"] = (200, {"Content-Type": "text/csv", "Content-Encoding": "gzip"}, gzip.compress(b"mug"))

    for allowed in (shop.host, "127.0.0.1"):
        body, answer = fetch(f"{shop.url}/old", [allowed])
        assert (body, answer.url, answer.content_type) == (b"mug", f"{shop.url}/new mug", "text/csv")


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "shop.example@127.0.0.1"])
def test_loopback_is_refused_however_it_is_spelled(shop, host):
    assert "private address" in str(refusal(f"http://{host}:{shop.server_port}/", ["shop.example"]))
    assert shop.asked == []


def test_a_redirect_from_an_allowed_host_to_another_private_one_is_refused(shop):
    with running_shop() as inner:
        shop.answers["/"] = (302, {"Location": inner.url}, b"")

        assert "private address" in str(refusal(shop.url, [shop.host]))
        assert (shop.asked, inner.asked) == (["/"], [])


@pytest.mark.parametrize("address", ["10.1.2.3", "192.168.0.9", "169.254.1.1", "100.64.0.1", "::1", "::ffff:10.1.2.3"])
def test_a_name_that_resolves_to_a_private_address_is_never_dialled(offline, address):
    offline.address = address

    assert "private address" in str(refusal("https://shop.example/a.jpg"))
    assert offline.dialled == []


def test_the_address_that_was_checked_is_the_one_dialled(offline):
    offline.address = "93.184.216.34"

    assert refusal("https://shop.example/a.jpg").transient
    assert offline.dialled == [("93.184.216.34", 443)]


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://shop.example/a", "http://", "http://[", "mug.jpg", "http://shop.example:99999/"]
)
def test_what_is_not_a_web_address_is_refused(offline, url):
    assert not refusal(url).transient
    assert offline.dialled == []


def test_redirects_are_capped(shop):
    shop.answers["/"] = (302, {"Location": "/"}, b"")

    assert "redirects more than" in str(refusal(shop.url, [shop.host]))
    assert len(shop.asked) == MAX_REDIRECTS + 1


def endless(opening, piece, pause=0.0):
    def answer(handler):
        handler.wfile.write(opening)
        while True:
            handler.wfile.write(piece)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize(
    "answer",
    [
        b"x" * 1001,
        (200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 100_000)),
        endless(b"HTTP/1.0 200 OK\r\n\r\n", b"x" * 4096),
    ],
    ids=["declared", "compressed", "endless"],
)
def test_bytes_are_capped(shop, answer):
    shop.answers["/"] = answer

    assert "larger than" in str(refusal(shop.url, [shop.host]))


def test_the_body_of_a_redirect_is_not_read(shop):
    shop.answers |= {"/": endless(b"HTTP/1.0 302 Found\r\nLocation: /a\r\n\r\n", b"x", 0.01), "/a": b"mug"}

    assert fetch(shop.url, [shop.host])[0] == b"mug"


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"], ids=["head", "body"])
def test_total_time_is_capped_when_a_server_drips(shop, opening):
    shop.answers["/"] = endless(opening, b"x", 0.02)

    assert str(refusal(shop.url, [shop.host], seconds=0.2)) == "the server took too long"


def test_a_failure_says_whether_to_try_again(shop):
    def breaks_off(handler):
        handler.reply(200, {"Content-Length": 9, "Connection": "close"}, b"mug")

    shop.answers |= {"/busy": (429, {"Retry-After": 7}, b""), "/short": breaks_off}
    errors = [refusal(f"{shop.url}/{path}", [shop.host]) for path in ("gone", "busy", "short")]

    assert [(str(error), error.transient, error.retry_after) for error in errors] == [
        ("the server answered 404 Not Found", False, 0),
        ("the server answered 429 Too Many Requests", True, 7),
        ("the server could not be reached, or broke off", True, 0),
    ]


def test_a_host_gets_a_few_requests_at_once_and_holds_up_no_other():
    politeness, inside, release = Politeness(), threading.Semaphore(0), threading.Event()

    def visit(host):
        with politeness.turn(host):
            inside.release()
            release.wait()

    with ThreadPoolExecutor(PER_HOST + 2) as pool:
        pool.map(visit, ["a"] * (PER_HOST + 1) + ["b"])
        entered = [inside.acquire(timeout=10) for _ in range(PER_HOST + 1)] + [inside.acquire(timeout=0.1)]
        release.set()

    assert entered == [True] * (PER_HOST + 1) + [False]


def test_a_host_that_asks_for_a_pause_gets_one():
    politeness = Politeness()
    with pytest.raises(FetchError), politeness.turn("a"):
        raise FetchError("busy", retry_after=10**9)

    assert 0 == politeness.pause_left("b") < politeness.pause_left("a") <= LONGEST_PAUSE
