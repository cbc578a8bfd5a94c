"""The database, on SQLite or PostgreSQL: its schema, migrations and transactions.

It also stores what several features share: pacing, model calls, vectors and tokens. Each feature
writes its own tables from its own package.
"""
