"""Users' files: `readers/` reads tables, URL lists and taxonomies, `exporters/` writes tables."""
