"""Reads an item's own page: its main content and its fields.

A `DetailPage` offers values under sources such as `json-ld:offers.price`, `label:weight` and
`text:h1`. A `DetailPlan`, learned from a sample of pages, says which sources make each column.
"""
