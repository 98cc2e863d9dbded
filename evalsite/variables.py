"""Reads the operator's environment variables. A bad one stops the start with one line."""

import os
import re
import sys
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

HOST = r"([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?"


def variable(name: str, *, default: str = "", pattern: str = ".*", expected: str = "") -> str:
    """An empty variable counts as unset. The value is never printed, since it may hold a password."""
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(pattern, value, re.IGNORECASE):
        sys.exit(f"titlelab cannot start: {name} must be {expected}.")
    return value or default


def choice(name: str, *choices: str) -> str:
    """The first choice is the default."""
    return variable(name, default=choices[0], pattern="|".join(choices), expected=" or ".join(choices)).lower()


def switch(name: str) -> bool:
    """On unless it is turned off."""
    value = variable(name, pattern="true|false|on|off|yes|no|1|0", expected="true or false")
    return value.lower() not in ("false", "off", "no", "0")


def names(name: str) -> list[str]:
    return variable(name).replace(",", " ").split()


def time_zone(name: str) -> str:
    try:
        return ZoneInfo(variable(name, default="UTC")).key
    except (ZoneInfoNotFoundError, ValueError):
        sys.exit(f"titlelab cannot start: {name} must be a name such as Europe/Paris.")
