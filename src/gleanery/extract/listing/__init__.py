"""Finds the items and fields of a listing page, and reads its rows.

`analysis` learns a `plan` in steps: `groups`, `ranking` and `nesting` find the list, `slots` aligns
its items, `columns` finds their values, `titles` and `item_links` choose those two,
`column_selection` keeps the useful rest, `naming` names them, and `selectors` writes their CSS.
`extraction` then runs the plan on any page.
"""
