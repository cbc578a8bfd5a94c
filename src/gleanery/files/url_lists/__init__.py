"""Lists of URLs as people have them: text, tables, Markdown, bookmarks and OPML."""
