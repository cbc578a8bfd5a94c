"""Recipes and Sources in the database, and what a user does with a stored recipe."""
