"""The verbs of entity types, and of tables sent to review."""

from gleanery.workspace.base import Base


class Intake(Base):
    pass
