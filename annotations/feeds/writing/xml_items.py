"""Edits the items of an RSS, Atom or plain XML feed as text, so that all else keeps its layout and comments."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple
from xml.sax.saxutils import escape

from annotations.feeds.headers import header_key
from annotations.feeds.tables import Table
from annotations.feeds.writing.edits import Edit, Target, label_slot_of, may_label, unplaced
from annotations.feeds.writing.supplemental import NAMESPACE, structured_element

_BLOCK = 256 * 1024
_ATTRIBUTES = r"""(?:[^>"'/]++|"[^"]*+"|'[^']*+'|/(?!>))*+"""
_OPAQUE = r"<!--.*?-->|<!\[CDATA\[.*?\]\]>"
_CONTENT = rf"(?:[^<]++|{_OPAQUE}|<(?!!|/(?P=tag)\s*>))*+"
_ITEM_TAG = r"(?P<tag>(?:[\w.-]+:)?(?i:item|entry|product|offer|row))(?=[\s>])"
# The last choice finds an opening whose end has not been read yet.
_ITEM = re.compile(
    rf"{_OPAQUE}|<{_ITEM_TAG}(?P<attributes>{_ATTRIBUTES})>(?:(?P<content>{_CONTENT})</(?P=tag)\s*>)?|(?P<open><![-\[])",
    re.DOTALL,
)
_CHILD = re.compile(
    rf"{_OPAQUE}|<(?P<tag>[\w.:-]++){_ATTRIBUTES}(?:/>|>(?P<content>{_CONTENT})</(?P=tag)\s*>)", re.DOTALL
)
_ATTRIBUTE = re.compile(r"""([\w.:-]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_MARKUP = re.compile(r"<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<[^>]*>|&#?\w+;", re.DOTALL)
_PREFIX = re.compile(rf"""xmlns:([\w.-]+)\s*=\s*["']{re.escape(NAMESPACE)}["']""")


class _Names(NamedTuple):
    ids: list[str]
    titles: list[str]
    prefix: str
    declaration: str  # for new elements, in a feed that does not declare Google's namespace


def edit_xml(text: IO[str], table: Table, edits: Iterable[Edit], target: Target) -> Iterator[str]:
    """Items are found by id, as a feed may be one long line. The edits come in the file's order."""
    ids, titles = ([header_key(table.headers[at]) for at in table.matches.get(name, ())] for name in ("id", "title"))
    pending = iter(edits)
    edit, rest = next(pending, None), text.read(_BLOCK)
    declared = _PREFIX.search(rest)
    names = _Names(ids, titles, declared[1] if declared else "g", "" if declared else f' xmlns:g="{NAMESPACE}"')
    roles = _Roles(names, target)
    while True:
        done, safe = 0, max(rest.rfind("<"), 0)
        for item in _ITEM.finditer(rest):
            if item["open"] or (item["tag"] and item["content"] is None):
                safe = item.start()
                break
            safe = max(safe, item.end())
            if edit and item["tag"] and (content := _edited(item, edit, roles, names, target)) is not None:
                yield rest[done : item.start("content")] + content
                done, edit = item.end("content"), next(pending, None)
        yield rest[done:safe]
        rest = rest[safe:]
        if not (block := text.read(_BLOCK)):
            break
        rest += block
    yield rest
    if edit:
        raise unplaced(edit)


class _Roles(dict[str, str]):
    """What each tag is to us, worked out once."""

    def __init__(self, names: _Names, target: Target) -> None:
        self._names, self._slot = names, target.label_slot

    def __missing__(self, tag: str) -> str:
        key = header_key(tag.rpartition(":")[2])
        self[tag] = "label" if self._slot is not None and label_slot_of(key) == self._slot else key
        return self[tag]


def _edited(item: re.Match[str], edit: Edit, roles: _Roles, names: _Names, target: Target) -> str | None:
    """The item's new content, or None if it is not this edit's product."""
    content = item["content"]
    children: dict[str, list[re.Match[str]]] = {}
    for child in _CHILD.finditer(content):
        if tag := child["tag"]:
            children.setdefault(roles[tag], []).append(child)
    attributes = {roles[name]: html.unescape(value) for name, _, value in _ATTRIBUTE.findall(item["attributes"])}

    def value(key: str) -> str:
        """As it is read: `g:id` outranks `id`."""
        ranked = sorted(children.get(key, ()), key=lambda child: ":" not in child["tag"])
        return next(filter(None, (_text(child["content"] or "") for child in ranked)), attributes.get(key, "").strip())

    filled = next((key for key in names.titles if key in children and value(key)), None)
    if next(filter(None, map(value, names.ids)), "") != edit.id or not (filled or "structuredtitle" in children):
        return None

    changes: list[tuple[re.Match[str], str]] = []
    added = []
    if edit.title:
        structured = edit.generated and target.structured
        titles = children.get(filled or "title", [])
        changes += [(child, _with(child, "" if structured else escape(edit.title))) for child in titles]
        if structured or not filled:
            changes += [(child, "") for child in children.get("structuredtitle", ())]
        if structured:
            added.append(structured_element(edit.title, names.prefix, names.declaration))
        elif not titles:
            added.append(_element("title", edit.title, names))
    if edit.label and may_label(value("label")):
        changes += [(child, _with(child, escape(edit.label))) for child in children.get("label", ())]
        if "label" not in children:
            added.append(_element(f"custom_label_{target.label_slot}", edit.label, names))
    for child, new in sorted(changes, key=lambda change: -change[0].start()):
        before = content[: child.start()]
        content = (before + new if new else before.rstrip()) + content[child.end() :]
    indent, body = content[: len(content) - len(content.lstrip())], content.rstrip()
    return body + "".join(indent + element for element in added) + content[len(body) :]


def _with(child: re.Match[str], content: str) -> str:
    if child["content"] is None:
        return f"{child[0][:-2].rstrip()}>{content}</{child['tag']}>" if content else child[0]
    whole = child.string
    return whole[child.start() : child.start("content")] + content + whole[child.end("content") : child.end()]


def _element(name: str, text: str, names: _Names) -> str:
    return f"<{names.prefix}:{name}{names.declaration}>{escape(text)}</{names.prefix}:{name}>"


def _text(content: str) -> str:
    return _MARKUP.sub(lambda part: html.unescape(part[0]) if part[0][0] == "&" else part[1] or "", content).strip()
