"""Reads an item's own page: its main content and its fields.

A `DetailPage` offers values under sources such as `json-ld:offers.price`, `label:weight` and
`text:h1`. `learning` makes a `DetailPlan` from a sample of pages, `plan` reads a page by it, and
`repair` mends it after a redesign.
"""
