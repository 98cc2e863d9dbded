"""`test`: pytest on the checkout, with any arguments passed through."""

import os

from evalsite.bootstrap import CHECKOUT


def main(arguments: list[str]) -> int:
    import pytest

    os.chdir(CHECKOUT)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    return pytest.main(arguments)
