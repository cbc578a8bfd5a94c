"""Curators' decisions on entities, pairs and golden records. Each is logged and can be undone."""
