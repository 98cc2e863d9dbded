"""The most that a file may hold. docs/feeds.md states these to users."""

MB = 1024**2
GB = 1024**3

MAX_BYTES = 4 * GB  # as uploaded, and again once unpacked
MAX_ROWS = 5_000_000
MAX_UNREADABLE_ROWS = 100_000  # one after another
MAX_COLUMNS = 2_000
MAX_ROW_CHARS = 4_000_000
MAX_NESTING = 32
MAX_ZIP_ENTRIES = 250_000
MAX_ZIP_DIRECTORY = 40 * MB
MAX_SHEET_MEMORY = 3 * GB
MAX_SHEET_SECONDS = 300

# Deflate tops out near 1,000 to 1, which only padding reaches. Very repetitive real feeds stay near 100 to 1.
MAX_PACKING_RATIO = 400
ANY_RATIO_UP_TO = 32 * MB

MAX_HEADER_CHARS = 200
MAX_ID_CHARS = 255
MAX_TITLE_CHARS = 2_000


def unpacked_limit(packed: int) -> int:
    """The most bytes that an archive of this size may unpack to."""
    return min(MAX_BYTES, max(ANY_RATIO_UP_TO, packed * MAX_PACKING_RATIO))
