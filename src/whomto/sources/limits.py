"""How large an input may be. A million people's follows take under 1 GB."""

from whomto.errors import InputError

MAX_BYTES = 2 * 10**9
MAX_PACKING = 200  # real tables pack about 5 to 30 times
ALWAYS_UNPACKED = 50 * 10**6
MAX_ROWS = 100_000_000
MAX_COLUMNS = 2000
MAX_WORKSHEET_CELLS = 100_000_000


def unpacked_limit(packed: int) -> int:
    """The most bytes that a gzip or Excel file of this size may unpack to."""
    return min(MAX_BYTES, max(ALWAYS_UNPACKED, MAX_PACKING * packed))


def check(name: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"{name} is past the limit of {limit:,} {unit}. Save it as several smaller CSV files.")
