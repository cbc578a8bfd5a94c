"""Finds the way to a listing's next page, and the total that it states."""
