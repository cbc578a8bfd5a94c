"""Moved."""

from gleanery.extract.articles.article import is_paper as is_paper
from gleanery.extract.articles.article import read_page_article as read_page_article
