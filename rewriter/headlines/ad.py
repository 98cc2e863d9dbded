"""What an advertiser has said about an ad: all that a headline may draw on."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from rewriter.cleaning import clean_title
from rewriter.headlines.text import DESCRIPTION_LIMIT, is_latin, width
from rewriter.product import Product

PAGE = "Landing page text"
"""The attribute that holds the landing page's title, description and headings, one to a line."""
PAGE_FAULT = "Landing page fault"
"""The attribute that says why the landing page could not be read."""

_MOST_CHARACTERS = 1000
_MOST_PASSAGES = 30
# Headers without case or punctuation.
_COLUMNS = {
    "headlines": r"(long)?headline\d*",
    "descriptions": r"description(line)?\d*",
    "keywords": r"(search)?keywords?(text)?",
    "display": r"(display|visible)url",
    "final": r"(final|destination|landingpage)urls?|landingpage|url|link",
    "paths": r"path[12]",
    "page": r"landingpagetext",
}
_ADDRESS = re.compile(r"(?:[a-z]+:)?(?://)?(?:[^/@\s]*@)?(?:www?\d*\.)?([^/?#:\s]*)(?::\d+)?([^?#]*)", re.IGNORECASE)
_SUFFIX = re.compile(r"(\.(com?|org|net|gov|edu|ac))?\.[a-z]{2,}$", re.IGNORECASE)
_FILE_TYPE = re.compile(r"\.(s?html?|php|aspx?|jsp)$", re.IGNORECASE)
# {KeyWord:Red Shoes} shows the search, or else "Red Shoes". Other customisers have no text of their own.
_CUSTOMISER = re.compile(r"\{[^{}:]*(?::([^{}]*))?\}")


@dataclass(frozen=True, slots=True)
class Ad:
    headlines: tuple[str, ...] = ()
    """The ones it has now. A model learns from them, but they support no claim."""
    descriptions: tuple[str, ...] = ()
    brand: str = ""
    display_url: str = ""
    final_url: str = ""
    keywords: tuple[str, ...] = ()
    page: tuple[str, ...] = ()
    page_fault: str = ""

    @classmethod
    def read(cls, product: Product) -> "Ad":
        cells: dict[str, list[str]] = {name: [] for name in _COLUMNS}
        for header, cell in product.attributes.items():
            if (name := _column(header)) and cell.strip():
                cells[name].append(cell.strip())
        final = next(iter(cells["final"]), "")
        if cells["display"]:
            display = cells["display"][0]
        else:
            display = "/".join([_split(final)[0], *cells["paths"]]) if final else ""
        keywords = re.split(r"[,;|\n]", "\n".join(cells["keywords"]))
        return cls(
            _passages([product.title, *cells["headlines"]]),
            _passages([product.description, *cells["descriptions"]]),
            clean_title(product.brand[:_MOST_CHARACTERS]),
            clean_title(display[:_MOST_CHARACTERS]),
            final,
            # A minus marks a search that the ad must not answer.
            _passages([re.sub(r'[\[\]"+]', "", keyword) for keyword in keywords if keyword.strip()[:1] != "-"]),
            _passages("\n".join(cells["page"]).splitlines()),
            product.attributes.get(PAGE_FAULT, ""),
        )

    @property
    def passages(self) -> tuple[str, ...]:
        return (*self.descriptions, *self.keywords, *self.page)

    @property
    def is_readable(self) -> bool:
        """Whether it has text in the script that the models and the claim guard know."""
        return bool(self.passages) and is_latin(" ".join(self.passages))

    @property
    def host(self) -> str:
        return _split(self.display_url)[0]

    @property
    def site(self) -> list[str]:
        """The host's names, without "www" and ".com"."""
        return [spaced for label in _SUFFIX.sub("", self.host).split(".") if (spaced := _spaced(label))]

    @property
    def path(self) -> list[str]:
        """The steps of the display URL's path and of the final URL's."""
        paths = [_FILE_TYPE.sub("", unquote(_split(url)[1])) for url in (self.display_url, self.final_url)]
        return list(_passages([_spaced(step) for path in paths for step in path.split("/")]))

    @property
    def flag(self) -> str:
        """What the platforms would refuse about the descriptions, or nothing."""
        widest = max(map(width, self.descriptions), default=0)
        over = widest > DESCRIPTION_LIMIT
        return f"A description has {widest} characters, and the limit is {DESCRIPTION_LIMIT}" if over else ""


@lru_cache(maxsize=1000)
def _column(header: str) -> str:
    plain = re.sub(r"[\W_]", "", header.casefold())
    return next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, plain)), "")


def _passages(texts: list[str]) -> tuple[str, ...]:
    cleaned = (clean_title(_CUSTOMISER.sub(r"\1", _shortened(text))) for text in texts)
    return tuple(dict.fromkeys(text for text in cleaned if any(map(str.isalnum, text))))[:_MOST_PASSAGES]


def _shortened(text: str) -> str:
    """Cut after a sentence if possible, so that no offer loses its condition."""
    if len(text) <= _MOST_CHARACTERS:
        return text
    start = text[:_MOST_CHARACTERS]
    return start.rpartition(". ")[0] or start.rpartition(" ")[0] or start


def _split(url: str) -> tuple[str, str]:
    """The host and the path. Display URLs are too loosely written for urlsplit."""
    found = _ADDRESS.match(url[:_MOST_CHARACTERS])
    return (found[1], found[2]) if found else ("", "")


def _spaced(name: str) -> str:
    """ "Compare_AutoRates" as "Compare Auto Rates"."""
    return " ".join(re.sub(r"[-_+]|(?<=[a-z]{2})(?=[A-Z\d])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})", " ", name).split())
