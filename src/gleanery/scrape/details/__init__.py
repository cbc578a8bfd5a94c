"""The phase of a run that follows each item's link."""
