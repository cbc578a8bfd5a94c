"""The verbs of golden records."""

from gleanery.workspace.base import Base


class Golden(Base):
    pass
