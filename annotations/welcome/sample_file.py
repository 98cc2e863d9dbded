"""The sample as a merchant would upload it: one ZIP with a CSV and the pictures."""

import csv
import zipfile
from io import BytesIO, StringIO

from annotations.welcome.sample_pictures import draw_product
from annotations.welcome.sample_products import COLOURS, sample_products


def sample_zip(count: int | None = None) -> bytes:
    products, table, archive = list(sample_products())[:count], StringIO(), BytesIO()
    writer = csv.DictWriter(table, list(products[0]))
    writer.writeheader()
    writer.writerows(products)
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("products.csv", table.getvalue())
        for product in products:
            drawing = product["category"].rpartition(" > ")[2]
            files.writestr(product["image"], draw_product(drawing, COLOURS[product["color"]]))
    return archive.getvalue()
