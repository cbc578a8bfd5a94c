"""Reads records as a table of typed columns, and infers what each column is about."""
