"""Notices that a plan no longer fits a page, and finds its items and columns again."""
