"""Finds the items and fields of a listing page, and reads its rows.

`analysis` learns a `plan` in steps: `groups` and `ranking` find the list, `slots` aligns its items,
`columns` finds their values, `column_selection` keeps the useful ones, `naming` names them, and
`selectors` writes their CSS. `extraction` then runs the plan on any page.
"""
