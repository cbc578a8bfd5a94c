"""Recipes and Sources in the database and in files, and what a user does with a recipe."""
