"""The `titlelab` command: Django's commands, plus the three that prepare their own settings."""

import io
import os
import sys
from importlib import import_module

LAUNCHERS = {
    "up": ("evalsite.launcher", "run everything on this machine"),
    "test": ("evalsite.suite", "run the test suite"),
    "bench": ("benchmarks.runner", "run a benchmark, in a checkout"),
}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise refuse most titles
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command in LAUNCHERS:
        sys.exit(import_module(LAUNCHERS[command][0]).main(sys.argv[2:]))
    if command in ("help", "--help", "-h") and len(sys.argv) <= 2:
        print("[titlelab]", *(f"    {name}: {purpose}" for name, (_, purpose) in LAUNCHERS.items()), sep="\n")

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "evalsite.settings")
    execute_from_command_line(sys.argv)
