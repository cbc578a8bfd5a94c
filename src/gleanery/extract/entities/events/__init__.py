"""Finds the events of a page.

From the text: `dates` and `titles` give candidates, `pairing` makes records of them, `detection`
decides which are events, and `showings` times them. From the markup: `schedules` expands recurring
events. Then `merging` joins the two, and `status` applies what `notices` finds.
"""
