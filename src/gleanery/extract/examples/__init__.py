"""Finds the list, and the columns of it, that hold values which a user copied from the page.

`matching` knows a value in its other spellings, and `patterns` cuts it out of a longer text.
`candidates` offers each column that has it, `choice` picks one, and `lists` picks the list.
`runners_up` goes the other way: it finds the example for an answer that analysis nearly gave.
"""
