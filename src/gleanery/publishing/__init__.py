"""Secret links, each of which serves one dataset or golden type to whoever has it."""
