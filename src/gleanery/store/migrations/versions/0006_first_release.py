"""The format of the first release, from which the migrations start."""

revision = "0006"
down_revision = None
