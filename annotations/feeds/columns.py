"""The usual names of a product's columns, and of an ad's."""

from collections.abc import Mapping, Sequence

# Best first. Where a file has several of a field's columns, each row takes the first that it fills.
PRODUCT_COLUMNS: Mapping[str, Sequence[str]] = {
    "id": (
        *("id", "product id", "item id", "offer id", "content id", "retailer id", "sku", "product sku", "seller sku"),
        *("item sku", "asin", "item number", "product code", "article number", "handle", "url handle", "guid"),
    ),
    "title": (
        *("title", "product title", "item title", "product name", "item name", "name", "post title"),
        *("structured title", "structured title content", "structured title (digital source type:content)"),
    ),
    "brand": ("brand", "brand name", "brands", "product brand", "vendor", "manufacturer", "brands name"),
    "category": (
        *("category", "product type", "product types", "categories", "product category", "category path"),
        *("category name", "categories name", "google product category", "google shopping / google product category"),
        "fb product category",
    ),
    "image": (
        *("image", "image link", "image url", "image src", "product image url", "images", "images src", "image urls"),
        *("main image", "main image url", "product image", "image file", "image path", "image name", "picture"),
        *("picture url", "photo", "photo url", "img", "img url", "image 1", "variant image", "variant image url"),
        *("additional image link", "thumbnail"),
    ),
    "description": (
        *("description", "product description", "item description", "body (html)", "long description"),
        *("short description", "summary", "content", "structured description content"),
    ),
    "group": ("item group id", "group", "group id", "parent", "parent id", "parent sku"),
}

AD_COLUMNS: Mapping[str, Sequence[str]] = {
    "id": ("id", "ad id"),
    "title": ("title", "headline", *(f"headline {number}" for number in range(1, 16)), "long headline"),
    "brand": ("brand", "business name", "advertiser"),
    "category": ("category", "ad group"),
    "image": (),
    "description": ("description", *(f"description {number}" for number in range(1, 6)), "description line 1"),
    "group": (),
}
