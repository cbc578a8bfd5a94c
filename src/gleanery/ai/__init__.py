"""Language and embedding models: choosing one, calling it, and what a call costs.

`model.LanguageModel` and `embedding.open_embedder` are the two ways in. Both find their server
through `endpoints`, and send each request through `meter` to `client`.
"""
