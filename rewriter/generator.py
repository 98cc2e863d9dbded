"""What every generator offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from rewriter.cleaning import clean_title
from rewriter.product import Product, Rewrite


class Generator(ABC):
    version: str
    """Changes whenever the output may."""
    device: str = "cpu"

    def rewrite(self, products: Sequence[Product | str]) -> list[Rewrite]:
        """One answer a product, in order. A title that cannot be handled comes back as it is, with the reason."""
        if isinstance(products, str):
            raise TypeError("rewrite() takes a list of titles, not one title")
        return self._rewrite([Product(clean_title(item)) if isinstance(item, str) else item for item in products])

    def recover(self, titles: Sequence[str]) -> list[str]:
        """The paper's offline task: put shuffled titles back in order. A trained model gives its likeliest order."""
        return [rewrite.text for rewrite in self.rewrite(titles)]

    @abstractmethod
    def _rewrite(self, products: list[Product]) -> list[Rewrite]: ...
