"""Lattices as a search space: expansion by language models, and searches of the result."""
