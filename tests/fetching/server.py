"""A shop's server on loopback, whose every answer the test scripts."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path, (404, {}, b""))
        if isinstance(answer, list):  # one for each request, the last repeating
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        with suppress(ConnectionError):
            if callable(answer):
                answer(self)
            else:
                self.reply(*((200, {}, answer) if isinstance(answer, bytes) else answer))

    def reply(self, status, headers, body):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Shop(ThreadingHTTPServer):
    """`answers[path]` is bytes, (status, headers, body), a function of the handler, or a list of those."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.answers, self.asked = {}, []

    def handle_error(self, request, client_address):
        pass  # a client that hangs up is what several tests are about


@contextmanager
def running_shop():
    with Shop() as shop:
        threading.Thread(target=shop.serve_forever, args=[0.01], daemon=True).start()
        yield shop
        shop.shutdown()
