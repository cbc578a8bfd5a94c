"""Reads a listing that comes as data: JSON, a feed, CSV, or the state that a page embeds.

`formats` parses an answer, `records` finds its list, `columns` makes fields of the records' keys,
and `paging` finds the next request. `mapping` learns instead how data becomes the cells that a
page displays. Either way the result is a `plan` and a path for each field, which `paths` evaluates.
`repair` finds the fields again after an API has changed.
"""
