"""Imports a file or a dataset as entities to review.

`sources` loads the table, `mapping` assigns its columns to fields, `formats` detects how they write
numbers and dates, `rows` and `cells` parse the values, and `importer` stores the result.
"""
