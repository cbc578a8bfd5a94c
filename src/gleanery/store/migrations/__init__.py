"""Alembic migrations. What a released one does to a workspace's data must never change."""
