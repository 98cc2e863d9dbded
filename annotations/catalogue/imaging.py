"""Checks an image and makes its web-sized copies."""

import io
import struct
import threading
import warnings

from PIL import Image, ImageCms, ImageOps

MAX_BYTES = 32 * 2**20
MAX_PIXELS = 64_000_000  # as Merchant Center's
SIZES = {"large": 1200, "card": 560, "thumb": 112}  # the longer side, largest first

_FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF"]
_DECODERS = threading.Semaphore(2)  # a largest image takes 256 MB
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, IndexError, struct.error)
_TOO_MANY_PIXELS = f"the image has more than {MAX_PIXELS // 10**6} megapixels"

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS is stricter


class ImageError(Exception):
    """Why a file cannot be shown, as a phrase for the user."""


def web_copies(data: bytes) -> dict[str, bytes]:
    """JPEGs by size: upright, in sRGB, on white where transparent, and without the original's metadata."""
    try:
        with _DECODERS, Image.open(io.BytesIO(data), formats=_FORMATS) as original:
            if original.width * original.height > MAX_PIXELS:
                raise ImageError(_TOO_MANY_PIXELS)
            image = _flat(original)
    except Image.DecompressionBombError:
        raise ImageError(_TOO_MANY_PIXELS) from None
    except Image.UnidentifiedImageError:
        page = b"<html" in data[:2000].lower()
        raise ImageError(
            "it is a web page, not an image" if page else "it is not a JPEG, PNG, WebP, AVIF or GIF"
        ) from None
    except _DAMAGE:
        raise ImageError("the image is damaged or cut short") from None
    copies = {}
    for size, side in SIZES.items():
        image.thumbnail((side, side))
        image.save(buffer := io.BytesIO(), "JPEG", quality=85)
        copies[size] = buffer.getvalue()
    return copies


def _flat(original: Image.Image) -> Image.Image:
    side = SIZES["large"]
    original.draft(None, (side, side))
    profile = original.info.get("icc_profile")
    image = original
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I;16"):  # converting would clip, not scale
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data or image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((side, side))
    flat = Image.new("RGB", image.size, "white")
    flat.paste(_in_srgb(image, profile), mask=image if image.mode == "RGBA" else None)
    return flat


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        try:
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
            return converted or image
        except ImageCms.PyCMSError:  # a broken profile, or one for another mode
            pass
    return image
