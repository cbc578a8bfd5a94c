"""Moved."""

from gleanery.extract.repair.repair import CheckedPage as Watched  # noqa: F401 moved
from gleanery.extract.repair.repair import FirstPageLayout as FirstPage  # noqa: F401 moved
from gleanery.extract.repair.repair import PageMonitor as Watch  # noqa: F401 moved
from gleanery.extract.repair.repair import read_table_headers as headers_of  # noqa: F401 moved
