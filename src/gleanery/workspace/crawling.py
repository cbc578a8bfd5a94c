"""The verbs of crawls and their pages."""

from gleanery.workspace.base import Base


class Crawling(Base):
    pass
