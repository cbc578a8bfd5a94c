"""Turns pages and tables into one trusted (golden) record for each real thing.

- `extraction/` and `imports/` read entities from a crawl's pages and from tables.
- `observations` stores them, and `identity` recognises those that are stored already.
- `similarity/` proposes pairs of entities that may be the same thing.
- `review/` holds what curators decide, with an audit log and undo.
- `clusters` derives groups from those decisions, and `golden/` a record from each cluster.
"""
