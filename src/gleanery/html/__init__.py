"""The page layer, which every reader of pages builds on. Nothing here fetches.

Start at `document.Document`. The other modules each answer one question about it: its text, its
structured data, its sections, its boilerplate, its Markdown, or whether it is an error page.
"""
