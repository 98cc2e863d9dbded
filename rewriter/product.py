"""What a generator is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Product:
    """One cleaned title and the columns that came with it. Attribute names are the file's own headers."""

    title: str
    brand: str = ""
    category: str = ""
    description: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Rewrite:
    """A generator's answer. `text` equals the source title when it was kept, and `reason` then says why."""

    text: str
    confidence: float | None = None
    reason: str = ""
    runners_up: tuple[str, ...] = ()
