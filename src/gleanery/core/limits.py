"""The limits that several packages share, and their checks. The user docs list every limit."""

from gleanery.core.errors import UsageError

MAX_COUNT = 2**31 - 1  # what an integer column holds

MAX_PAGE_MEGABYTES = 25
MAX_PAGE_BYTES = MAX_PAGE_MEGABYTES * 1024 * 1024
MAX_NESTING = 2_000
MAX_ELEMENTS = 500_000
MAX_ATTRIBUTES = 2_000
MAX_FIELDS = 40
MAX_TABLE_FIELDS = 200
MAX_REDIRECTS = 10
MAX_RETRY_AFTER_SECONDS = 300
MAX_BACKOFF_SECONDS = 60
MAX_PAUSE_DAYS = 7
MAX_CRAWL_DELAY_SECONDS = 300
MAX_HEADERS = 2_000
MAX_HEADER_KILOBYTES = 256  # what Chromium takes for all of a reply's headers
MAX_WORKER_DEATHS = 3
SAFETY_CAP_PAGES = 1_000
MAX_ADDRESSES = 10_000
MAX_PDF_PAGES = 1_000
MAX_FEED_MEGABYTES = 10
MAX_DATA_NESTING = 100
MAX_DATA_VALUES = 2_000_000

PAGE_TOO_LARGE = f"the page is larger than the limit of {MAX_PAGE_MEGABYTES} MB"
MAX_TOML_BYTES = 1_000_000

MAX_SHEET_MEGABYTES = 250
MAX_UNPACKED_MEGABYTES = 1_000
MAX_SHEET_ROWS = 2_000_000
MAX_SHEET_COLUMNS = 2_000
MAX_SHEET_CELLS = 30_000_000

MAX_URL_LENGTH = 2_000  # PostgreSQL cannot index much more
MAX_TOPIC_LENGTH = 1_000
MAX_LIST_MEGABYTES = 50
MAX_TAXONOMY_MEGABYTES = 1
MAX_CATEGORIES = 500
MAX_LINKS_ON_A_PAGE = 20_000
MAX_WORKERS = 32

MAX_QUERY_LENGTH = 1_000
MAX_REQUEST_MEGABYTES = 10
MAX_ITEMS_IN_A_REPLY = 1_000


def check_count(name: str, count: int | None) -> int | None:
    """Return an optional argument such as `max_pages`, if it is a positive whole number."""
    if count is not None and (type(count) is not int or count < 1):
        raise UsageError(f"{name} must be a whole number, 1 or more.")
    return count


def backoff_seconds(base: float, failures: int) -> float:
    """How long to wait before a retry: `base`, doubled for each further failure up to the limit."""
    return min(base * 2.0 ** min(failures - 1, 20), max(base, MAX_BACKOFF_SECONDS))
