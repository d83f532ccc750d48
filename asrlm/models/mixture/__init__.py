"""Word-by-word interpolation of models and caches."""
