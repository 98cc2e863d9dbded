"""What `celery -A evalsite worker` loads."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

from annotations.jobs.broker import app

__all__ = ["app"]
