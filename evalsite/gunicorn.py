"""The production web server's settings: `gunicorn evalsite.wsgi --config python:evalsite.gunicorn`."""

import os

bind = f"0.0.0.0:{os.environ.get('PORT', '8000')}"
workers = int(os.environ.get("WEB_CONCURRENCY") or min(os.cpu_count() or 2, 4))
threads = 4  # so that a long upload or export holds a thread and not a process
keepalive = 30  # longer than a rater thinks about a pair
control_socket_disable = True
