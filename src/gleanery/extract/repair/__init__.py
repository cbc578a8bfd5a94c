"""Notices that a plan no longer fits a page, and finds its items and fields again.

`repair` is the entry. It compares a `sample` of today's items with the `memory` of the last good
run. After a change, `item_search` finds the items, `candidates` offers selectors, `scoring` rates
each against the `targets`, which are the remembered fields, and `assignment` takes the sure ones.
"""
