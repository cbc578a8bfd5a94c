"""Notices that a plan no longer fits a page, and finds its items and fields again.

`repair` is the entry. It compares a `sample` of today's items with the `memory` of the last good
run. If `validation` finds a change, `item_search` finds the items, `candidates` offers selectors,
`scoring` rates each against each remembered field, and `assignment` takes only the sure ones.
"""
