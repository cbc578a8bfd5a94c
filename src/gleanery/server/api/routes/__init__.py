"""The REST routes: one module, with one router, for each feature."""
