"""Reads a listing that comes as data: JSON, a feed, CSV, or the state that a page embeds.

`parsing` and `feeds` turn an answer into values, `records` finds its list, `columns` makes fields
of the records' keys, and `paging` finds the next of the `requests`. For a site's own API,
`alignment` and `mapping` learn instead how its records become the rows that the page displays.
Either way the result is a `plan` and a path for each field, which `paths` evaluates. `repair`
finds the fields again after an API has changed.
"""
