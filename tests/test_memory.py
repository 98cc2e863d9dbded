from collections import OrderedDict

import pytest

from annotations import memory
from annotations.memory import remembered


@pytest.fixture(autouse=True)
def empty(monkeypatch):
    monkeypatch.setattr(memory, "_kept", OrderedDict())


def computed(names, **sizes):
    """Ask for each letter's result in turn, and give those that had to be worked out."""
    found = []
    for name in names:
        size = sizes.get(name, 1000)
        assert remembered((name,), lambda name=name, size=size: found.append(name) or name * size) == name * size
    return "".join(found)


@pytest.mark.parametrize("limit", [("MOST_BYTES", 2500), ("MOST_RESULTS", 2)])
def test_the_longest_unused_result_makes_room(monkeypatch, limit):
    monkeypatch.setattr(memory, *limit)
    assert computed("abacab") == "abcb"


def test_a_result_over_the_limit_is_not_kept_and_displaces_nothing(monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 2500)
    assert computed("abba", b=3000) == "abb"


def test_a_caller_may_change_its_result():
    for _ in range(2):
        remembered(("list",), list).append(1)
    assert remembered(("list",), list) == []
