"""Users' files: tables, lists of URLs and taxonomies are read, and tables are written."""
