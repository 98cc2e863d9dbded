"""Numbers as ad reports spell them in any country: 1,042.50, 1.042,50, 1 042,50, RM12.00 and --."""

import re
from typing import NamedTuple

_NOTHING = {"", "--", "-", "–", "—", "n/a"}
_AMOUNT = re.compile(r"([^\d\s.,<>%(+-]{0,4}\.?)\s?(\d[\d.,]*|[.,]\d+)\s?([^\d\s.,%)+-]{0,4}\.?)")
_SPACING = re.compile(r"(?<=\d)[\s'’](?=\d{3})")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])(?:\d{2}\1)*(?:\d{3}\1)*\d{3})")
_OTHER = {".": ",", ",": "."}
_POWER = re.compile(r"\d(?:\.\d+)?[eE][-+]?\d\d?")


class Amount(NamedTuple):
    """`decimal` is the decimal mark that the spelling proves. In "1.234", `unsure` is the mark, read as thousands."""

    value: float
    decimal: str = ""
    unsure: str = ""
    currency: str = ""


def read_amount(text: str, *, whole: bool = False) -> Amount:
    """Raises ValueError. A `whole` number has no fraction, so "1.042" leaves no doubt."""
    if text.lower() in _NOTHING:
        return Amount(0.0)
    if _POWER.fullmatch(text):
        return Amount(float(text))
    if len(text) > 40 or not (found := _AMOUNT.fullmatch(_SPACING.sub("", text))):
        raise ValueError(text)
    before, digits, after = found.groups()
    if before == ".":
        before, digits = "", f".{digits}"
    currency = before or after
    if currency and (whole or currency.casefold() in ("k", "m")):
        raise ValueError(text)
    if digits.isdecimal():
        return Amount(float(digits), currency=currency)
    if grouped := _GROUPED.fullmatch(digits):
        value, mark = float(digits.replace(grouped[1], "")), grouped[1]
        if whole or digits.count(mark) > 1:
            return Amount(value, _OTHER[mark], currency=currency)
        return Amount(value, unsure=mark, currency=currency)
    mark = digits[max(digits.rfind("."), digits.rfind(","))]
    integer, _, fraction = digits.rpartition(mark)
    if mark in integer or (_OTHER[mark] in integer and not _GROUPED.fullmatch(integer)):
        raise ValueError(text)
    value = float(f"{integer.replace(_OTHER[mark], '')}.{fraction}")
    if whole and not value.is_integer():
        raise ValueError(text)
    return Amount(value, mark, currency=currency)
