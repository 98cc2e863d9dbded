import json
import logging
import os
import subprocess
import sys

import pytest

from benchmarks.harness import MANAGE
from evalsite.logs import JsonFormatter


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TITLELAB_BASE_URL", "titles.example.com"),
        ("TITLELAB_BASE_URL", "https://example.com/titles"),
        ("TITLELAB_SECRET_KEY", "hunter2"),
        ("DATABASE_URL", "mysql://root:hunter2@db/titles"),
        ("TITLELAB_BROKER_URL", "valkey:6379"),
        ("TITLELAB_TIME_ZONE", "Paris"),
        ("TITLELAB_FETCH_IMAGES", "never"),
    ],
)
def test_a_bad_setting_stops_the_start_with_one_line(name, value):
    command = [sys.executable, "-c", "import evalsite.settings"]
    result = subprocess.run(command, env=os.environ | {name: value}, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"titlelab cannot start: {name} must be")
    assert "hunter2" not in result.stderr


def test_djangos_deployment_check_is_clean_behind_https():
    production = {"DJANGO_SETTINGS_MODULE": "evalsite.settings", "TITLELAB_BASE_URL": "https://titles.example.com"}
    production["DJANGO_ALLOW_ASYNC_UNSAFE"] = ""
    command = [*MANAGE, "check", "--deploy", "--fail-level", "WARNING"]
    assert "no issues (0 silenced)" in subprocess.check_output(command, env=os.environ | production, text=True)


def test_a_log_record_is_one_json_line():
    record = logging.makeLogRecord({"msg": "Job %s failed:\n%s", "args": (7, "why"), "job": 7})
    (line,) = JsonFormatter().format(record).splitlines()
    assert {"message": "Job 7 failed:\nwhy", "job": 7}.items() <= json.loads(line).items()
