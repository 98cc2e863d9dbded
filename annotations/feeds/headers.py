"""Finding a table's header row, and matching its columns to the fields that a caller wants."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from annotations.feeds import limits
from annotations.feeds.errors import FeedError, listing, quote

_NOISE = re.compile(r"^\s*g:|[\W_]+")
_DATA = re.compile(r"\s*+(?:https?://|[\d.,]++\s*+$)")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """What is left of a header without case, spacing and punctuation: "Image Link" and "g:image_link" agree."""
    return _NOISE.sub("", header[: limits.MAX_HEADER_CHARS].casefold())


def unique_headers(cells: Sequence[str]) -> list[str]:
    headers: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = " ".join(cell.replace("\ufeff", "").split())[: limits.MAX_HEADER_CHARS] or f"Column {position}"
        while name in headers:
            name = f"{name} ({position})"
        headers[name] = None
    return list(headers)


@dataclass(frozen=True)
class Wanted:
    """The usual names of each field's column, best first, and the user's own choices, which replace them."""

    names: Mapping[str, Sequence[str]]
    required: Sequence[str]
    chosen: Mapping[str, str]

    def __post_init__(self) -> None:
        for field in self.chosen:
            if field not in self.names:
                raise FeedError(f"There is no field {quote(field)} to map. The fields are {', '.join(self.names)}.")

    def match(self, headers: Iterable[str]) -> dict[str, list[int]]:
        """The positions of each field's columns, best first. Fields without a column are left out."""
        exact: dict[str, int] = {}
        loose: dict[str, int] = {}
        for position, header in enumerate(headers):
            exact.setdefault(header, position)
            loose.setdefault(header_key(header), position)
        loose.pop("", None)
        found: dict[str, list[int]] = {}
        for field, column in self.chosen.items():
            if column and (at := exact.get(column, loose.get(header_key(column)))) is not None:
                found[field] = [at]
        spoken_for = {positions[0] for positions in found.values()}
        for field, names in self.names.items():
            positions = [loose[key] for key in map(header_key, names) if key in loose and loose[key] not in spoken_for]
            if positions and field not in self.chosen:
                found[field] = list(dict.fromkeys(positions))
        return found

    def missing(self, headers: Iterable[str]) -> list[str]:
        found = self.match(headers)
        needed = [*(field for field, column in self.chosen.items() if column), *self.required]
        return [field for field in needed if field not in found]

    def fits(self, headers: Iterable[str]) -> bool:
        return not self.missing(headers)

    def complaint(self, headers: Sequence[str]) -> str:
        field = self.missing(headers)[0]
        if self.chosen.get(field):
            return f"The file has no column {quote(self.chosen[field])}. Its columns are {listing(headers)}."
        return f"The file has no {field} column. Its columns are {listing(headers)}. Map one of them to {field}."

    def find_header(self, rows: Sequence[Sequence[str]]) -> tuple[tuple[int, ...], int]:
        """A score for the likeliest header among a file's first rows, and its position.

        The score is how many fields it names, whether it fits, and how many separators the rows of its width hold.
        """
        known = {header_key(name) for names in self.names.values() for name in names}
        known |= {header_key(column) for column in self.chosen.values()}
        filled = [0 if "".join(row[:1]).startswith("# ") else sum(map(bool, map(str.strip, row))) for row in rows]
        usual = sorted(counts)[len(counts) // 2] if (counts := [count for count in filled if count]) else 0
        # Where no name is known, the header is the first row that is as full as most, and so not a title.
        full = [count >= max(usual, 1) for count in filled]
        scores = []
        for position, row in enumerate(rows):
            # Products say "Title" or "Brand" too, but beside numbers and links, and below the header.
            is_data = any(full[:position]) and any(map(_DATA.match, row))
            named = filled[position] and not is_data and any(header_key(cell) in known for cell in row)
            headers = unique_headers(row) if named else []
            matched = len(self.match(headers)) if named else 0
            scores.append((matched, bool(named) and self.fits(headers), full[position], -position))
        matched, fits, _, upward = max(scores)
        width = len(rows[-upward])
        return (matched, fits, sum(width - 1 for row in rows if len(row) == width)), -upward
