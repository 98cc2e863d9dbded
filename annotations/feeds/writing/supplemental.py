"""A Merchant Center supplemental feed, from rows of id, generated title and label."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

from annotations.feeds.writing.edits import GENERATED, structured_cell

NAMESPACE = "http://base.google.com/ns/1.0"

Item = tuple[str, str, str]

_UNWRITABLE = re.compile("[\0-\x1f\ufffe\uffff]")  # titles are clean already, but ids are the merchant's


def as_tsv(items: Iterable[Item], label_slot: int | None) -> Iterator[str]:
    """No cell is quoted: the quotes in structured_title are part of its value."""
    labelled = label_slot is not None
    yield "id\tstructured_title" + (f"\tcustom_label_{label_slot}\n" if labelled else "\n")
    for key, title, label in items:
        yield f"{_UNWRITABLE.sub(' ', key)}\t{title and structured_cell(title)}" + (
            f"\t{label}\n" if labelled else "\n"
        )


def as_xml(items: Iterable[Item], label_slot: int | None, *, name: str, link: str) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" xmlns:g="{NAMESPACE}">\n<channel>\n'
    yield f"<title>{_text(name)}</title>\n<link>{_text(link)}</link>\n<description>Supplemental titles</description>\n"
    for key, title, label in items:
        labelled = label and f"<g:custom_label_{label_slot}>{escape(label)}</g:custom_label_{label_slot}>"
        yield f"<item><g:id>{_text(key)}</g:id>{title and structured_element(title)}{labelled}</item>\n"
    yield "</channel>\n</rss>\n"


def structured_element(title: str, prefix: str = "g", declaration: str = "") -> str:
    return (
        f"<{prefix}:structured_title{declaration}>"
        f"<{prefix}:digital_source_type>{GENERATED}</{prefix}:digital_source_type>"
        f"<{prefix}:content>{escape(title)}</{prefix}:content></{prefix}:structured_title>"
    )


def _text(text: str) -> str:
    return escape(_UNWRITABLE.sub(" ", text))
