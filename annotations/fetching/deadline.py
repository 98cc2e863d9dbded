"""A limit on a whole exchange. requests times each read alone, so a server that drips bytes could hold it for ever."""

import http.client
import io
import socket
import time
from contextvars import ContextVar
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection

SILENCE_SECONDS = 20.0

deadline: ContextVar[float] = ContextVar("deadline")


def seconds_left() -> float:
    """How long the next wait on a socket may take."""
    if (left := deadline.get() - time.monotonic()) <= 0:
        raise TimeoutError
    return min(left, SILENCE_SECONDS)


class _TimedReads(io.RawIOBase):
    def __init__(self, stream: Any, sock: socket.socket) -> None:
        self._stream, self._sock = stream, sock

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._sock.settimeout(seconds_left())
        return self._stream.readinto(buffer)

    def fileno(self) -> int:
        return self._stream.fileno()

    def close(self) -> None:
        self._stream.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        super().__init__(sock, *args, **kwargs)
        self.fp = io.BufferedReader(_TimedReads(self.fp.detach(), sock), 64 * 1024)


class _Plain(HTTPConnection):
    response_class = _TimedResponse


class _Secure(HTTPSConnection):
    response_class = _TimedResponse


class TimedAdapter(HTTPAdapter):
    """Every read of status line, headers and body ends by the calling thread's `deadline`."""

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _Secure if pool.scheme == "https" else _Plain
        return pool
