"""Imports a file or a dataset as entities to review.

`importer` loads the table and stores the result. In between, `mapping` assigns columns to fields,
`formats` detects how they write numbers and dates, and `rows` and `cells` parse the values.
"""
