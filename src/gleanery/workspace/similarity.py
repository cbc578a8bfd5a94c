"""The verbs of finding duplicates."""

from gleanery.workspace.base import Base


class Similarity(Base):
    pass
