"""The database: schema, migrations and transactions."""
