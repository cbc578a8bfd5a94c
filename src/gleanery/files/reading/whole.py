"""Moved."""

from gleanery.files.readers.text import decode_plain_text as text_in  # noqa: F401 moved
from gleanery.files.readers.text import name_binary_format as other_format  # noqa: F401 moved
from gleanery.files.readers.text import read_bytes as bytes_of  # noqa: F401 moved
from gleanery.files.readers.text import strip_code_fence as without_fence  # noqa: F401 moved
