#!/usr/bin/env python3
"""Runs titlelab's commands. In a new clone it first builds .venv, with only the standard library and pip."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - this line is what an older Python sees
        sys.exit(f"titlelab needs Python 3.11 or newer; this is {sys.version.split()[0]}.")

    from evalsite.bootstrap import enter_environment

    enter_environment(sys.argv)

    from evalsite.cli import main

    main()
