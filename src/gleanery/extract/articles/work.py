"""Moved."""

from gleanery.core.values.dates.cells import parse_absolute_date as date_in  # noqa: F401 moved
from gleanery.extract.articles.article import MAX_SUMMARY as SUMMARY_ROOM  # noqa: F401 moved
from gleanery.extract.articles.article import Article as Work  # noqa: F401 moved
from gleanery.extract.articles.article import ArticleKind as Kind  # noqa: F401 moved
from gleanery.extract.articles.article import parse_authors as names_in  # noqa: F401 moved
