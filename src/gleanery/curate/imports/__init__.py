"""Imports a file or a dataset as entities to review.

`importer` loads the table and stores the result. In between, `mapping` assigns columns to fields,
and `rows` and `cells` parse the values.
"""
