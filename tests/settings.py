"""The real settings, on a scratch data folder. DATABASE_URL and TITLELAB_BROKER_URL choose the real services."""

import atexit
import os
import shutil
import tempfile

scratch = tempfile.mkdtemp(prefix="titlelab-tests-")
atexit.register(shutil.rmtree, scratch, ignore_errors=True)
os.environ.update(
    TITLELAB_DATA=scratch,
    TITLELAB_SECRET_KEY="only-for-tests" * 4,
    TITLELAB_BASE_URL="http://127.0.0.1:8000",
    TITLELAB_FETCH_IMAGES="false",
    DJANGO_ALLOW_ASYNC_UNSAFE="true",  # Playwright runs an event loop in the test's thread
)

from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{scratch}/test.sqlite3"}  # a file, so that threads and workers share it
    DATABASES["default"]["CONN_MAX_AGE"] = 0
