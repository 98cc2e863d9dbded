"""Flat records from JSON and JSON Lines, streamed. Numbers keep their spelling."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from annotations.feeds import limits
from annotations.feeds.delimited import lines_of
from annotations.feeds.errors import FeedError, Problem

Record = tuple[int, dict[str, str]]

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_PARTS_OF_A_PRODUCT = {"variants", "images", "options", "categories", "tags", "attributes"}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TOO_DEEP = f"The JSON is nested more than {limits.MAX_NESTING} levels deep."


def is_json_lines(opening: str) -> bool:
    lines = [line for line in map(str.strip, opening.replace("\r", "\n").split("\n", 50)) if line][:2]
    if len(lines) < 2 or not lines[0].startswith("{"):
        return False
    return lines[0].endswith("}") or (lines[1].startswith("{") and not lines[0].endswith(("[", ":", ",")))


def json_lines(text: IO[str], problems: list[Problem]) -> Iterator[Record]:
    for number, line in enumerate(lines_of(text), 1):
        try:
            value = _DECODER.decode(line.lstrip("\ufeff")) if line.strip() else {}
        except json.JSONDecodeError as error:
            problems.append(Problem(number, f"not valid JSON ({error.msg.lower()})"))
            value = {}
        except RecursionError:
            raise FeedError(_TOO_DEEP) from None
        yield _record(number, value, problems)


def json_document(text: IO[str], fits: Callable[[Iterable[str]], bool], problems: list[Problem]) -> Iterator[Record]:
    """The objects of the list at the top, or of the first list inside whose keys fit: {"data": {"items": [...]}}."""
    cursor = _Cursor(text)
    longest: list[tuple[int, Any]] = []  # of the lists passed over
    whole: dict[str, Any] = {}  # everything passed over, which is the record when the file is one product

    def find(parent: dict[str, Any], name: str, depth: int) -> Iterator[tuple[int, Any]] | None:
        nonlocal longest
        if depth > limits.MAX_NESTING:
            raise FeedError(_TOO_DEEP)
        if cursor.consumed > limits.MAX_ROW_CHARS:
            raise FeedError("The JSON does not start with a list of rows.")
        if cursor.peek() == "{":
            parent[name] = {}
            for _ in cursor.members("}"):
                if found := find(parent[name], cursor.key(), depth + 1):
                    return found
        elif cursor.peek() == "[":
            entries = ((cursor.line(), cursor.value()) for _ in cursor.members("]"))
            first = list(islice(entries, 1))
            objects = bool(first) and isinstance(first[0][1], dict)
            fitting = objects and name not in _PARTS_OF_A_PRODUCT and fits(flatten(first[0][1]))
            if depth == 0 or fitting:
                return chain(first, entries)
            for entry in entries:
                first.append(entry)
                if cursor.consumed > limits.MAX_ROW_CHARS:  # too long to be anything but the rows
                    return chain(first, entries)
            parent[name] = [value for _, value in first]
            longest = first if objects and len(first) > len(longest) else longest
        else:
            parent[name] = cursor.value()
        return None

    is_list, entries = cursor.peek() == "[", find(whole, "", 0)
    read_whole = is_list or entries is None
    if entries is None:
        entries = iter(longest if longest and not fits(flatten(whole)) else [(1, whole)])
    for line, value in entries:
        yield _record(line, value, problems)
    if read_whole and cursor.has_more():
        raise FeedError(f"The JSON goes on after its end, on line {cursor.line():,}. Put the rows in one list.")


def _record(line: int, value: Any, problems: list[Problem]) -> Record:
    if isinstance(value, dict):
        return line, flatten(value)
    problems.append(Problem(line, "not a JSON object"))
    return line, {}


def flatten(value: dict[str, Any]) -> dict[str, str]:
    """{"brand": {"name": "A"}, "tags": ["x", "y"]} becomes {"brand.name": "A", "tags": "x, y"}."""
    texts: defaultdict[str, list[str]] = defaultdict(list)

    def add(name: str, item: Any, depth: int) -> None:
        if isinstance(item, str):
            texts[name].append(item)
        elif isinstance(item, bool):
            add(name, "true" if item else "false", depth)
        elif depth > limits.MAX_NESTING:
            raise FeedError(_TOO_DEEP)
        elif isinstance(item, dict):
            for key, inner in item.items():
                add((f"{name}.{key}" if name else key)[: limits.MAX_HEADER_CHARS], inner, depth + 1)
        elif isinstance(item, list):
            for inner in item:
                add(name, inner, depth + 1)
        else:
            texts.setdefault(name, [])

    add("", value, 0)
    flat = {name: ", ".join(each) for name, each in texts.items()}
    if _UNSTORABLE.search("".join(chain(flat, flat.values()))):
        return {_UNSTORABLE.sub("", name): _UNSTORABLE.sub("", text) for name, text in flat.items()}
    return flat


class _Cursor:
    """Steps through a JSON document one value at a time, holding only a window of it."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._window = ""
        self._at = self._counted = self._dropped = 0
        self._line = 1

    @property
    def consumed(self) -> int:
        return self._dropped + self._at

    def line(self) -> int:
        self._line += self._window.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _extend(self) -> bool:
        self.line()
        more = self._text.read(max(len(self._window) - self._at, 256 * 1024))
        self._window, self._dropped = self._window[self._at :] + more, self.consumed
        self._at = self._counted = 0
        return bool(more)

    def has_more(self) -> bool:
        while not (found := _NOT_SPACE.search(self._window, self._at)):
            self._at = len(self._window)
            if not self._extend():
                return False
        self._at = found.start()
        return True

    def peek(self) -> str:
        if not self.has_more():
            raise FeedError("The JSON is cut short.")
        return self._window[self._at]

    def _expect(self, marks: str) -> str:
        if (mark := self.peek()) not in marks:
            raise FeedError(f"Line {self.line():,} is not valid JSON: expected {' or '.join(marks)}")
        self._at += 1
        return mark

    def members(self, closing: str) -> Iterator[None]:
        """Stops at each member of the list or object that starts here. The caller consumes it."""
        self._at += 1
        while self.peek() != closing:
            yield
            if self._expect(f",{closing}") == closing:
                return
        self._at += 1

    def key(self) -> str:
        key = str(self.value())
        self._expect(":")
        return key

    def value(self) -> Any:
        self.peek()
        if len(self._window) - self._at < 1024:  # so that a number is never cut at the window's edge
            self._extend()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._window, self._at)
                return value
            except RecursionError:
                raise FeedError(_TOO_DEEP) from None
            except json.JSONDecodeError as error:
                line = self.line() + self._window.count("\n", self._at, error.pos)
                if len(self._window) - self._at > limits.MAX_ROW_CHARS or not self._extend():
                    raise FeedError(f"Line {line:,} is not valid JSON: {error.msg.lower()}.") from None
