"""`up`: the web server, the workers and the sweeper on one machine, with nothing to configure."""

import argparse
import errno
import os
import signal
import socket
import sys
import threading
from ipaddress import ip_address

from evalsite import datafolder
from evalsite.children import Children

WEB_THREADS = 6
MAX_UPLOAD = 8 * 2**30  # above a largest feed plus its images, which the importer refuses by name


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="titlelab up", description="Run titlelab on this machine.")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets in colleagues on your network")
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args(arguments)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        listener = _listen(options.host, options.port)
        with datafolder.claimed():
            _choose_address(listener)
            _run(listener)
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
    return 0


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            sys.exit(f"Port {port} is in use. Stop the program that has it, or add --port {port + 1}.")
        sys.exit(f"Cannot listen on {host} port {port}: {error}")


def _choose_address(listener: socket.socket) -> None:
    """Remember where the server is, so that sign-in links made by command point at it too."""
    host, port = listener.getsockname()[:2]
    if not ip_address(host).is_loopback:
        # Colleagues may use any of this machine's names. Links never come from the Host header, so that is safe.
        os.environ.setdefault("TITLELAB_ALLOWED_HOSTS", "*")
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    datafolder.remember("address", os.environ.get("TITLELAB_BASE_URL") or own)


def _run(listener: socket.socket) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    import waitress
    from django.conf import settings

    from annotations.jobs.broker import reset_embedded_broker
    from evalsite.wsgi import application

    _migrate()
    reset_embedded_broker()
    server = waitress.create_server(
        application,
        sockets=[listener],
        threads=WEB_THREADS,
        connection_limit=1000,
        asyncore_use_poll=True,
        clear_untrusted_proxy_headers=False,  # a tunnel sends X-Forwarded-Proto; Django reads no other
        max_request_body_size=MAX_UPLOAD,
    )
    with Children() as children:
        print(f"\ntitlelab is running at {settings.BASE_URL}\nIts data is in {settings.DATA_DIR}")
        print(_invitation(), "Press Ctrl-C to stop.\n", sep="\n", flush=True)
        threading.Thread(target=server.run, daemon=True).start()
        children.keep_alive()


def _migrate() -> None:
    from django.core.management import call_command
    from django.db import OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        sys.exit(f"The database cannot be opened: {str(error).splitlines()[0]}")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        print("==> Updating the database", file=sys.stderr)
        call_command("migrate", verbosity=0)


def _invitation() -> str:
    from annotations.accounts.links import issue_link
    from annotations.accounts.people import first_admin

    admin = first_admin()
    if admin.has_usable_password():
        return "Forgotten your password? Run: python3 manage.py signin_link"
    return f"\nSign in as {admin} with this one-time link:\n\n    {issue_link(user=admin)}\n"
