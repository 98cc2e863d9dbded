"""Keeping the ids of one file distinct."""

import hashlib
from collections import Counter, defaultdict

import orjson

_BUCKETS = 2**17


class Ids:
    """The ids so far, each with its line. Packed into byte strings, a million take a quarter of what a dict would."""

    def __init__(self) -> None:
        self._buckets: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._repeats = Counter[str]()

    def __bool__(self) -> bool:
        return bool(self._buckets)

    def claim(self, product_id: str, line: int) -> int:
        """0 when the id was free, else the line that has it."""
        bucket = self._buckets[hash(product_id) % _BUCKETS]
        key = b"\xff%b\xfe" % product_id.encode()  # UTF-8 never holds these two bytes
        if (at := bucket.find(key)) >= 0:
            return int(bucket[at + len(key) :].partition(b"\xff")[0])
        bucket += b"%b%d" % (key, line)
        return 0

    def make_up(self, texts: list[str], line: int) -> str:
        """Claim an id made from a product's text and not its line, so that it lasts when rows are added or sorted."""
        made = first = f"auto-{hashlib.blake2b(orjson.dumps(texts), digest_size=6).hexdigest()}"
        while self.claim(made, line):
            self._repeats[first] += 1
            made = f"{first}-{self._repeats[first] + 1}"
        return made
