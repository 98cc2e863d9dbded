"""Completes a short title from the product's own columns, and from nothing else: "Marcy" to "Burton Marcy Beanie"."""

import re

from rewriter import lexicon
from rewriter.cleaning import clean_title
from rewriter.clues import Clues, category_leaf, category_nouns, find_brand, is_brand, letters
from rewriter.generator import Generator
from rewriter.lexicon import wordlist
from rewriter.product import Product, Rewrite
from rewriter.words import TITLE_LIMIT, VISIBLE, key, stem

_COLUMNS = {
    "gender": ("gender",),
    "colour": ("color", "colour"),
    "material": ("material", "fabric"),
    "size": ("size",),
}
_GENDERS = {
    **dict.fromkeys(("male", "men", "mens", "man"), "Men's"),
    **dict.fromkeys(("female", "women", "womens", "woman", "ladies"), "Women's"),
}
_CHILDREN = {"kids", "toddler", "infant", "newborn"}
_SAYS_NOTHING = {"", "default", "defaulttitle", "onesize", "os", "na", "none", "other", "multi", "uncategorized"}
# A list is the range that a product comes in, and "see photo" is no colour.
_NOT_ONE_FACT = re.compile(r"[,;|]|^(see|as|various|assorted|random|mixed|not|unknown|tbd)\b", re.IGNORECASE)
_TRADE_WORDS = {"the", "ltd", "inc", "llc", "gmbh", "co", "company", "clothing", "store", "shop", "official"}
_LONG_BRAND = 20
_ALWAYS_PLURAL = lexicon.word_set(
    "pants jeans shorts trousers leggings tights briefs boxers trunks pajamas pyjamas overalls glasses sunglasses "
    "goggles gloves mittens mitts socks shoes boots sneakers sandals slippers earrings headphones earphones earbuds "
    "skis bindings poles skates scissors pliers binoculars curtains beads seeds wipes chips lens canvas"
)


class Completer(Generator):
    version = "complete-1"

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        return [_complete(product) for product in products]


def _complete(product: Product) -> Rewrite:
    if not product.title.strip():
        return Rewrite(product.title, reason="No words")
    if len(product.title) >= TITLE_LIMIT:
        return Rewrite(product.title, reason=f"Already at the limit of {TITLE_LIMIT} characters")
    clues = Clues.read(product)
    added: dict[str, str] = {}
    for name, value in additions(product, clues).items():
        said = {stem(word) for word in re.findall(r"[\w']+", key(_compose(clues, product, added)))}
        words = {stem(word) for word in re.findall(r"[\w']+", key(value))} - {"size"}
        if name in ("colour", "material", "size") and said & words:
            continue
        # The brand and the type are worth having anywhere; a detail only where an ad will show it.
        limit = TITLE_LIMIT if name in ("brand", "product type") else VISIBLE
        if len(_compose(clues, product, added | {name: value})) <= limit:
            added[name] = value
    if not added:
        return Rewrite(product.title, reason="The columns have nothing to add that fits")
    *others, last = added
    names = f"{', '.join(others)} and {last}" if others else last
    confidence = 0.9 if "product type" in added else 0.8 if "brand" in added else 0.7
    return Rewrite(_compose(clues, product, added), confidence, f"Added the {names}")


def additions(product: Product, clues: Clues) -> dict[str, str]:
    """What the columns know and the title may lack, most useful first."""
    columns = {letters(name.rpartition("/")[2]): clean_title(value) for name, value in product.attributes.items()}
    found = {"brand": _missing_brand(product, clues), "product type": _missing_type(product, clues)}
    for name, headers in _COLUMNS.items():
        value = next((columns[header] for header in headers if columns.get(header)), "")
        found[name] = "" if letters(value) in _SAYS_NOTHING or _NOT_ONE_FACT.search(value) else value
    adult = letters(columns.get("agegroup", "")) not in _CHILDREN and lexicon.AUDIENCES.isdisjoint(clues.title.keys)
    found["gender"] = _GENDERS.get(letters(found["gender"]), "") if adult else ""
    if found["size"] and re.fullmatch(r"[\d.]+|[xsmlXSML\d]{1,4}", found["size"]):
        found["size"] = f"Size {found['size']}"
    return {name: value for name, value in found.items() if value}


def _missing_brand(product: Product, clues: Clues) -> str:
    brand = clean_title(product.brand)
    if clues.brand or not is_brand(brand):
        return ""
    # A title that says "Norvik" has named "Norvik Clothing Ltd".
    short = " ".join(word for word in brand.split() if key(word) not in _TRADE_WORDS)
    return "" if find_brand(clues.title, short) else brand


def _missing_type(product: Product, clues: Clues) -> str:
    leaf = clean_title(category_leaf(product.category))
    words = leaf.split()
    if not category_nouns(product.category) or letters(leaf) in _SAYS_NOTHING or leaf.isdigit():
        return ""
    # "Mugs & Cups" does not say which this is, and "Outdoor" or "Men" is not a product.
    if re.search(r"[,&/]| and ", leaf) or len(words) > 3:
        return ""
    stems = [stem(key(word)) for word in words]
    if not wordlist("types").ending_at(stems, len(stems) - 1) and not key(words[-1]).endswith("s"):
        return ""
    if clues.in_category or clues.product_type() or any(word.endswith(stems[-1]) for word in clues.stems):
        return ""
    words = [*(word for word in words[:-1] if stem(key(word)) not in clues.stems), _singular(words[-1])]
    return " ".join(word.capitalize() if word.islower() and not product.title.islower() else word for word in words)


def _singular(noun: str) -> str:
    lower = noun.lower()
    if lower in _ALWAYS_PLURAL or not lower.endswith("s") or lower.endswith(("ss", "us", "ics")):
        return noun
    listed = {phrase.rpartition(" ")[2] for phrase in wordlist("types").phrases}
    if lower[:-1] in listed:
        return noun[:-1]
    if lower.endswith("ies"):
        return noun[:-3] + ("y" if noun[-1] == "s" else "Y")
    if lower.endswith("ves"):
        return noun
    return noun[:-2] if lower.endswith(("sses", "xes", "ches", "shes")) else noun[:-1]


def _compose(clues: Clues, product: Product, added: dict[str, str]) -> str:
    """Brand, gender, title and type as one phrase, then the details after commas."""
    opening, rest, closing = added.get("brand", ""), product.title, ""
    kind = clues.product_type()
    # A long shop name, put first, would push the product itself out of view.
    if len(opening) > _LONG_BRAND or (opening and kind and len(opening) + clues.title.end_of(kind[1] - 1) >= VISIBLE):
        opening, closing = "", f" - {opening}"
    if "gender" in added and clues.brand and clues.brand[0] == 0:
        tokens, branded = rest.split(), clues.title.places[clues.brand[1] - 1] + 1
        opening, rest = " ".join(tokens[:branded]), " ".join(tokens[branded:])
    # The type goes before a variant's suffix: "Marcy Beanie - Blue".
    name, *variant = re.split(r"(?= [-–|] |, | \()", rest, maxsplit=1)
    phrase = " ".join(filter(None, (opening, added.get("gender"), name, added.get("product type")))) + "".join(variant)
    details = [added[detail] for detail in ("colour", "material", "size") if detail in added]
    return ", ".join([phrase.rstrip(" ,|-"), *details]) + closing
